"""A form's answers, which come as one message with a line `label: value` for each field."""

from turnkeeper.flows.inputs import Answered, Values
from turnkeeper.flows.wording import label_of
from turnkeeper.understanding.reply import Reply, prepare
from turnkeeper.understanding.scenes import Scene
from turnkeeper.understanding.values import read_value


def read_form(scene: Scene, reply: Reply) -> Answered | None:
    """None unless the whole message has that shape. It is then read like any other."""
    if not (scene.node and scene.node.also) or scene.outdated:
        return None
    if not (given := _by_field(scene, scene.node.fields, reply)):
        return None
    values: Values = {}
    guesses: Values = {}
    is_all_read = True
    for name, text in given.items():
        if not text:
            continue
        slot = scene.slots[name]
        value, guess = read_value(
            slot, prepare(text, reply.situation, scene.questions.get(name, ""))
        )
        values |= {} if value is None else {name: value}
        guesses |= {} if guess is None else {name: guess}
        is_all_read &= value is not None
    if not (values or guesses):
        return Answered(command="skip" if is_all_read else None)
    own = guesses.pop(str(scene.asked), None)
    return Answered(values=values, guess=own, other_guesses=guesses, whole_form=is_all_read)


def _by_field(scene: Scene, fields: tuple[str, ...], reply: Reply) -> dict[str, str]:
    labels = {
        name: f"{label_of(name, scene.slots[name], reply.situation.locale)}:" for name in fields
    }
    given: dict[str, str] = {}
    last = None
    for line in filter(None, map(str.strip, reply.text.splitlines())):
        unread = (name for name in fields if name not in given)
        name = next(
            (n for n in unread if line[: len(labels[n])].casefold() == labels[n].casefold()), None
        )
        if name:
            last, given[name] = name, line[len(labels[name]) :].strip()
        elif last and scene.slots[last].type in ("text", "address"):
            given[last] += f"\n{line}"
        else:
            return {}
    # With fewer, it may be a sentence that goes on to other answers.
    return given if len(given) == len(fields) else {}
