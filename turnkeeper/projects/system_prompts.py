"""An agent's system prompt, which may insert `now`, `visitor` and the slots of its flows."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from turnkeeper.base.problems import Finding, choose_from
from turnkeeper.flows import graph
from turnkeeper.flows.computing import templates
from turnkeeper.flows.computing.errors import TemplateError
from turnkeeper.flows.computing.scope import BUILT_IN, Scope
from turnkeeper.flows.definition import Flow
from turnkeeper.flows.slots.base import Slot
from turnkeeper.projects.agents import Agent

_MOST_CHARS = 200_000
_AS_IT_IS = "To keep braces as they are, put them between {% raw %} and {% endraw %}."


def slots_of(agent: Agent, flows: Mapping[str, Flow]) -> dict[str, Slot]:
    own = [id for id in agent.flows if id in flows]
    ids = {*own}.union(*(graph.called_by(id, flows) for id in own)) & {*flows}
    return {name: slot for id in sorted(ids) for name, slot in flows[id].slots.items()}


def check_prompt(agent: Agent, flows: Mapping[str, Flow]) -> Iterator[Finding]:
    at, slots = ("system_prompt",), slots_of(agent, flows)
    try:
        names = templates.names_in(agent.system_prompt)
    except TemplateError as error:
        cause = f"The prompt is sent as it stands, because it is not a template: {error}."
        yield Finding(at, cause, _AS_IT_IS, warning=True)
        return
    for name in sorted(names - BUILT_IN):
        if name not in slots:
            remedy = f"{choose_from(name, [*sorted(BUILT_IN), *slots])} {_AS_IT_IS}"
            cause = f"{name!r} is not a slot of this agent's flows, so nothing is filled in."
            yield Finding(at, cause, remedy, warning=True)
        elif slots[name].private:
            cause = f"The model could tell visitors the private slot {name!r}."
            yield Finding(at, cause, "Leave it out, or remove 'private' from the slot.")


def filled_in(prompt: str, scope: Scope) -> str:
    """As it stands, if it names anything that the scope does not declare."""
    if "{{" not in prompt and "{%" not in prompt:
        return prompt
    # A filter cannot work on a placeholder, so the second try is without the slots.
    for attempt in (scope, scope.with_only({})):
        with suppress(TemplateError):
            if templates.names_in(prompt) <= {*BUILT_IN, *scope.declared}:
                return templates.render(prompt, attempt, _on_one_line, _MOST_CHARS)
    return prompt


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
