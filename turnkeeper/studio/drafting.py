"""Having a model write or change a flow. What it writes is checked like anyone's."""

import re

from turnkeeper.base.problems import ProjectError
from turnkeeper.conversations.model_choice import choose_model
from turnkeeper.models.asking import ask_with_retries
from turnkeeper.models.context_window import Line
from turnkeeper.models.errors import ModelError
from turnkeeper.models.local_model_store import LocalModelStore
from turnkeeper.projects.publishing import checked_flow, known_tools
from turnkeeper.projects.stores import ProjectStores
from turnkeeper.projects.yaml_source import MAX_FILE_BYTES
from turnkeeper.studio.activity_types import Drafted, DraftRequest

_ATTEMPTS = 3
_INSTRUCTIONS = """You write chat flows in YAML. Reply with one whole flow file and nothing else.

name: Book a demo
trigger:
  description: The visitor wants a product demo
slots:
  email: {type: email}
  seats: {type: integer, min: 1}
  plan: {type: choice, choices: [Team, Enterprise]}
start: email
nodes:
  email: {type: question, slot: email, ask: "What is your work email?", next: seats}
  seats: {type: question, slot: seats, ask: "How many seats?", next: size}
  size: {type: condition, when: "seats >= 50", then: plan, else: done}
  plan: {type: question, slot: plan, ask: "Team or Enterprise?", next: done}
  done: {type: end, say: "Thanks, we will write to {{ email }}."}

Slot types: text, integer, number, boolean, choice, email, phone, url, date, time, file, json.
Node types, with their keys:
question (slot, ask, optional, next); say (say, next); set (slot, value, next);
condition (when, then, else); switch (on, cases: value to node, default);
tool (tool, args, into, next, on_error); webhook (url, next, on_error);
model (instruction, into, next); extract (from, slots, next); flow (flow, next);
approval (request, approved, rejected); wait (for, next); suspend (expects, next);
handoff (say, next), for a person to take over; end (say, outcome).
when, on, value and args are CEL expressions over slots. Declare every slot. Every node must be
reachable from start, and must lead to an end. When changing a flow, keep the rest as it is."""


async def draft_flow(
    stores: ProjectStores, local: LocalModelStore, request: DraftRequest
) -> Drafted:
    catalog, tools = await stores.definitions.catalog(), await known_tools(stores.worker_tools)
    known = f"Tools: {', '.join([*tools, *catalog.operations])}."
    known += f"\nOther flows: {', '.join(catalog.flows) or 'none'}."
    known += f"\nConnections: {', '.join(catalog.connections) or 'none'}."
    task = (
        f"Change this flow:\n{request.source}\n\nThe change:"
        if request.source
        else "Write this flow:"
    )
    prompt = [
        Line("system", f"{_INSTRUCTIONS}\n{known}"),
        Line("user", f"{task} {request.description}"),
    ]
    correction: list[Line] = []
    for _ in range(_ATTEMPTS):
        try:
            model = await choose_model(local, catalog, catalog.default_llm_id)
            source = _yaml_in(await ask_with_retries(model, prompt + correction, MAX_FILE_BYTES))
            await checked_flow(stores, request.flow, source)
        except ModelError as error:
            return Drafted(failure=error.failure)
        except ProjectError as error:
            problems = f"That has problems. Reply with the corrected file.\n{error}"
            correction = [Line("assistant", source), Line("user", problems)]
            cause = error.problems[0].cause
        else:
            return Drafted(source=source)
    detail = f"The model wrote no valid flow in {_ATTEMPTS} attempts. Its last mistake: {cause}"
    return Drafted(failure=ModelError("model_invalid_flow", detail).failure)


def _yaml_in(answer: str) -> str:
    answer = answer.rpartition("</think>")[2]
    fenced = re.search(r"^```\w*\n(.*?)^```", answer, re.S | re.M)
    return (fenced[1] if fenced else answer).strip() + "\n"
