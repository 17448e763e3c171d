"""Flows played in memory, through the real machine, reader and wording."""

from datetime import UTC, datetime

from turnkeeper.flows.inputs import Returned
from turnkeeper.flows.state import FlowState
from turnkeeper.projects.catalog import Catalog, Version
from turnkeeper.projects.loader import load_project
from turnkeeper.studio.simulation import Simulation
from turnkeeper.tools.interface import ToolSignature

NOW = datetime(2027, 3, 1, 12, tzinfo=UTC)
TOOLS = {name: ToolSignature(optional=("x",)) for name in ("look_up", "book")}


def catalog_of(**flows):
    project = load_project({f"flows/{id}.yaml": text for id, text in flows.items()}, tools=TOOLS)
    return Catalog(published={key: Version(key, 1, p.body) for key, p in project.items()})


class Visit(Simulation):
    """Starts the first flow. `book` is not safe to repeat; `results` are by node."""

    def __init__(self, results=(), locale=None, slots=(), timezone="UTC", **flows):
        self.calls, self._results = [], dict(results)
        state = FlowState(slots=dict(slots), timezone=timezone)
        super().__init__(catalog_of(**flows), state, NOW, locale, self._answer)
        self.start(next(iter(flows)))

    def _answer(self, effect, node):
        self.calls.append((effect.place.node, effect.arguments))
        repeatable = getattr(node, "tool", None) != "book" and effect.kind != "webhook"
        result = self._results.get(
            effect.place.node, Returned(value="Words." * (effect.kind != "tool") or None)
        )
        return result.but(repeatable=repeatable)

    def start(self, flow):
        self.said = []
        self.give(self.catalog.pin(flow))
        return " ".join(self.said)

    def reply(self, *texts):
        """What the flow says to the last of them."""
        for text in texts:
            self.said = []
            self.say(text)
        return " ".join(self.said)

    @property
    def node(self):
        return self.state.waiting_at and self.state.waiting_at.node

    @property
    def slots(self):
        return self.state.slots

    @property
    def outcomes(self):
        return [ending.outcome for step in self.steps for ending in step.endings]
