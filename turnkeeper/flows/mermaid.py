"""A flow as a Mermaid flowchart."""

from turnkeeper.flows.definition import Flow


def diagram(flow: Flow) -> str:
    # Numbered, because a node called `end` would be a Mermaid keyword.
    names = {id: f"n{index}" for index, id in enumerate(flow.nodes)}
    lines = ["flowchart TD", f"  start((start)) --> {names[flow.start]}"]
    for id, node in flow.nodes.items():
        label = f'"{_escape(id)}<br>{_escape(node.gist)}"'
        lines.append(f"  {names[id]}{node.diagram_shape.format(label)}")
    for id, node in flow.nodes.items():
        for label, target in node.edges().items():
            arrow = "-.->" if label.startswith("on_") else "-->"
            caption = "" if label == "next" else f'|"{_escape(label.split(".", 1)[-1])}"|'
            lines.append(f"  {names[id]} {arrow}{caption} {names[target]}")
    return "\n".join(lines) + "\n"


def _escape(text: str) -> str:
    line = " ".join(text.split())
    short = line if len(line) <= 50 else line[:49] + "…"
    return "".join(f"#{ord(char)};" if char in '"#<>&`|%' else char for char in short)
