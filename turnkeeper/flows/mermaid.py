"""A flow as a Mermaid flowchart."""

from turnkeeper.flows.definition import Flow
from turnkeeper.flows.nodes import Node
from turnkeeper.languages.locales import pick

_SHAPES = {
    "question": "[/{}/]",
    "condition": "{{{}}}",
    "switch": "{{{}}}",
    "flow": "[[{}]]",
    "approval": "{{{{{}}}}}",
    "wait": "{{{{{}}}}}",
    "suspend": "{{{{{}}}}}",
    "handoff": "{{{{{}}}}}",
    "end": "([{}])",
}


def diagram(flow: Flow) -> str:
    # Numbered, because a node called `end` would be a Mermaid keyword.
    names = {id: f"n{index}" for index, id in enumerate(flow.nodes)}
    lines = ["flowchart TD", f"  start((start)) --> {names[flow.start]}"]
    for id, node in flow.nodes.items():
        label = f'"{_escape(id)}<br>{_escape(_gist(node))}"'
        lines.append(f"  {names[id]}{_SHAPES.get(node.type, '[{}]').format(label)}")
    for id, node in flow.nodes.items():
        for label, target in node.edges().items():
            arrow = "-.->" if label.startswith("on_") else "-->"
            caption = "" if label == "next" else f'|"{_escape(label.split(".", 1)[-1])}"|'
            lines.append(f"  {names[id]} {arrow}{caption} {names[target]}")
    return "\n".join(lines) + "\n"


def _gist(node: Node) -> str:
    if node.type == "question":
        return pick(node.ask or node.instruction or {}, "en")
    details = (
        getattr(node, key, None) for key in ("when", "on", "tool", "flow", "slot", "outcome")
    )
    detail = next(filter(None, details), None)
    return f"{node.type}: {detail}" if detail else node.type


def _escape(text: str) -> str:
    line = " ".join(text.split())
    short = line if len(line) <= 50 else line[:49] + "…"
    return "".join(f"#{ord(char)};" if char in '"#<>&`|%' else char for char in short)
