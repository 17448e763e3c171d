"""What an agent is told about the conversation's flows."""

from datetime import UTC, datetime

from turnkeeper.conversations.privacy.masking import Placeholders
from turnkeeper.conversations.turn_context import TurnContext
from turnkeeper.flows import wording
from turnkeeper.flows.computing.scope import Scope
from turnkeeper.flows.state import FlowState
from turnkeeper.projects import system_prompts
from turnkeeper.projects.agents import Agent

_IN_A_FORM = (
    "The visitor is filling in a form and has asked something. Answer that briefly, and ask "
    "nothing yourself: the form goes on by itself after your answer."
)
_WHILE_PARKED = (
    "The visitor's request {name!r} is waiting for something, and they will be told here when "
    "there is news. You cannot change it or hurry it, and know no more of it than this: "
    "{status!r}. Answer their latest message."
)


def system_prompt(
    context: TurnContext, agent: Agent | None, flows: FlowState, hiding: Placeholders
) -> str:
    if agent is None or "{" not in agent.system_prompt:
        return agent.system_prompt if agent else ""
    slots = system_prompts.slots_of(agent, context.catalog.flows)
    shown = (name for name in flows.slots if name in slots and not slots[name].private)
    values = {name: hiding.slot(name, flows.slots[name]) for name in shown}
    hours = {
        name: hours
        for id in agent.flows
        if id in context.catalog.flows
        for name, hours in context.catalog.flows[id].hours.items()
    }
    visitor = context.conversation.visitor
    scope = Scope(values, slots, datetime.now(UTC), visitor, flows.timezone, hours)
    return system_prompts.filled_in(agent.system_prompt, wording.quoted(scope))


async def for_side_question(context: TurnContext, flows: FlowState, hiding: Placeholders) -> str:
    run = flows.runs[-1]
    if not run.parked:
        return _IN_A_FORM
    flow = await context.stores.definitions.flow(run.place.flow)
    scope = flow.scope(flows).plus(run.kept or {}).in_locale(context.locale)
    status = hiding.wording(run.place, wording.holding_line(flow, flow.node_of(run), scope))
    return _WHILE_PARKED.format(name=flow.name, status=status or "it is in progress")
