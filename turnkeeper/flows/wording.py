"""The words for what the machine says."""

import json
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from turnkeeper.flows import expressions, templates
from turnkeeper.flows.definition import Flow, Flows
from turnkeeper.flows.hints import Guess, InputHint
from turnkeeper.flows.inputs import Offer
from turnkeeper.flows.nodes.base import Node
from turnkeeper.flows.nodes.question import Question
from turnkeeper.flows.refs import NodeRef
from turnkeeper.flows.running.runs import failure_at
from turnkeeper.flows.slots.base import Slot, SlotValue
from turnkeeper.flows.slots.boolean import BooleanSlot
from turnkeeper.flows.slots.choice import ChoiceSlot
from turnkeeper.flows.state import Speak, Step
from turnkeeper.languages import language
from turnkeeper.languages.locales import pick
from turnkeeper.languages.phrases import PhraseName

_NODE_KEYS = {
    "retry": ("retry",),
    "why": ("why",),
    "holding": ("holding",),
    "reminder": ("remind", "say"),
}


class Worded(NamedTuple):
    place: NodeRef
    text: str
    quick_replies: tuple[str, ...] = ()
    input: InputHint | None = None
    guess: Guess | None = None


def word_step(flows: Flows, step: Step, locale: str | None) -> tuple[Step, list[Worded]]:
    """A step's messages, without blank ones. Wording that breaks turns the step into a failure."""
    worded = []
    for speak in step.speech:
        try:
            worded.append(_word(flows[speak.place.flow], speak, locale))
        except templates.TemplateError:
            failure = failure_at(speak.place, "its wording could not be filled in")
            step = step.but(state=step.state.but(runs=(), effect=None), failure=failure)
            break
    return step, [message for message in worded if message.text.strip()]


def _word(flow: Flow, speak: Speak, locale: str | None) -> Worded:
    node = flow.nodes[speak.place.node]
    own = None if speak.phrase else getattr(node, "ask", None) or getattr(node, "say", None)
    variables = dict(speak.values)
    if own is None:
        variables |= _phrase_variables(flow, node, speak, locale)
    source = pick(own, locale) if own else _phrase(flow, node, speak.phrase or "ask", locale)
    text = templates.render(source, variables)
    if speak.offers:
        return Worded(speak.place, text, offer_buttons(flow, speak.offers, locale))
    if speak.guess is not None and speak.about:
        buttons = button(flow, "yes", locale), button(flow, "no", locale)
        guess = Guess(slot=speak.about, value=speak.guess)
        return Worded(
            speak.place, text, buttons if speak.phrase != "yes_or_no" else (), guess=guess
        )
    if speak.phrase or not isinstance(node, Question):
        return Worded(speak.place, text)
    asked = flow, node, speak.values, locale
    return Worded(speak.place, text, quick_replies(*asked), input_hint(*asked))


def instruction(node: Node, values: Mapping[str, SlotValue], locale: str | None) -> str:
    """Text that a visitor typed is quoted, so that the model can tell it from the designer's."""
    quoted = {
        name: json.dumps(value, ensure_ascii=False) if isinstance(value, str) else value
        for name, value in values.items()
    }
    return templates.render(pick(node.texts()["instruction",], locale), quoted)


def quick_replies(
    flow: Flow, node: Question, values: Mapping[str, SlotValue], locale: str | None
) -> tuple[str, ...]:
    slot = expressions.with_choices(flow.slots[node.slot], values)
    offered: list[str] = []
    if node.quick_replies is not None:
        offered = [pick(reply, locale) for reply in node.quick_replies]
    elif isinstance(slot, ChoiceSlot):
        offered = [_shown(flow, slot, choice, locale) for choice in slot.choices]
    elif isinstance(slot, BooleanSlot):
        offered = [_shown(flow, slot, answer, locale) for answer in (True, False)]
    return (*offered, *([button(flow, "skip", locale)] if node.optional else []))


def input_hint(
    flow: Flow, node: Question, values: Mapping[str, SlotValue], locale: str | None
) -> InputHint:
    slot = expressions.with_choices(flow.slots[node.slot], values)
    hint = InputHint(**slot.model_dump(include={"type", "min", "max", "multiple", "accept"}))
    if isinstance(slot, ChoiceSlot):
        return hint.but(choices=tuple(_shown(flow, slot, one, locale) for one in slot.choices))
    return hint


def button(flow: Flow, name: PhraseName, locale: str | None) -> str:
    own = flow.wording.get(name)
    return pick(own, locale) if own else language.phrase(name, locale)


def offer_buttons(flow: Flow, offers: Iterable[Offer], locale: str | None) -> tuple[str, ...]:
    return (*(offer.label for offer in offers), button(flow, "something_else", locale))


def _phrase(flow: Flow, node: Node, name: PhraseName, locale: str | None) -> str:
    """The node's own wording for it, else the flow's, else ours."""
    own = node.texts().get(_NODE_KEYS.get(name, ()))
    return pick(own, locale) if own else button(flow, name, locale)


def _phrase_variables(
    flow: Flow, node: Node, speak: Speak, locale: str | None
) -> dict[str, SlotValue]:
    variables: dict[str, SlotValue] = {"flow_name": flow.name}
    name = speak.about or (node.slot if isinstance(node, Question) else None)
    if name:
        variables |= {"label": name.removeprefix("pii_").replace("_", " ")}
        variables |= {"value": speak.values.get(name) if speak.guess is None else speak.guess}
    if name in flow.slots:
        slot = expressions.with_choices(flow.slots[name], speak.values)
        variables["expects"] = slot.expects(locale)
        variables["value"] = (
            None if slot.private else _shown(flow, slot, variables["value"], locale)
        )
        if speak.guess is not None and (spelt_out := slot.as_guess(speak.guess, locale)):
            variables["value"] = spelt_out
        variables |= {"label": pick(slot.label, locale)} if slot.label else {}
    return variables


def _shown(flow: Flow, slot: Slot, value: SlotValue, locale: str | None) -> str:
    if isinstance(value, list):
        return ", ".join(_shown(flow, slot, item, locale) for item in value)
    if isinstance(value, bool):
        return button(flow, "yes" if value else "no", locale)
    if isinstance(slot, ChoiceSlot) and value in slot.display:
        return pick(slot.display[str(value)], locale)
    return templates.render("{{ value }}", {"value": value})
