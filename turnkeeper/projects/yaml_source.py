"""YAML text to plain data, remembering the line of every key.

Scalars stay text until a field's type says otherwise, so `choices: [No, 1.10, 007]` means just
what it says.
"""

import re
from dataclasses import dataclass, field
from io import StringIO

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.reader import ReaderError

from turnkeeper.base.problems import Finding, Location, Problem, ProjectError
from turnkeeper.base.yaml_scalars import Scalar

MAX_FILE_BYTES = 256 * 1024
MAX_DEPTH = 20
MAX_VALUES = 20_000

_STANDARD_TAG = "tag:yaml.org,2002:"
_QUOTE_IT = "Put the value in double quotes."


def as_yaml(data: object) -> str:
    text, yaml = StringIO(), YAML()
    # Folding long lines can change the spaces in them.
    yaml.width = MAX_FILE_BYTES
    yaml.dump(data, text)
    return text.getvalue()


def refuse_if_too_large(file: str, size: int) -> None:
    if size > MAX_FILE_BYTES:
        cause = f"The file is larger than {MAX_FILE_BYTES // 1024} KB."
        raise ProjectError.at(file, 1, cause, "Shorten it, or split it into several definitions.")


def invisible_space_in(file: str, text: str) -> list[Problem]:
    """Text pasted from a web page often has these, and the errors that they cause mislead."""
    found = re.search(r"^ *(?:[\w-]+:|-)?\u00a0", text, flags=re.MULTILINE)
    if not found:
        return []
    line = text.count("\n", 0, found.start()) + 1
    cause = "This line has a no-break space where YAML needs a plain one."
    return [Problem(file=file, line=line, cause=cause, remedy="Type the space again.")]


@dataclass
class Source:
    file: str
    text: str
    data: object = None
    _lines: dict[Location, int] = field(default_factory=dict)
    _expanded_chars: int = 0

    @classmethod
    def parse(cls, file: str, text: str) -> "Source":
        refuse_if_too_large(file, len(text.encode(errors="replace")))
        source = cls(file, text)
        if root := source._compose():
            source.data = source._build(root, (), root.start_mark.line + 1)
        return source

    def problem(self, finding: Finding) -> Problem:
        """Place a finding on the line of its key, or of the nearest key around it."""
        at = finding.at
        while at and at not in self._lines:
            at = at[:-1]
        line = self._lines.get(at, 1)
        _, cause, remedy, warning = finding
        return Problem(
            file=self.file, line=line, cause=cause, remedy=remedy, warning=warning, path=finding.at
        )

    def _compose(self) -> Node | None:
        yaml = YAML(typ="safe", pure=True)
        yaml.max_depth = MAX_DEPTH
        try:
            root: Node | None = yaml.compose(self.text)
        except MaxDepthExceededError as error:
            raise self._too_deep(error.problem_mark.line + 1) from error
        except MarkedYAMLError as error:
            raise self._syntax_error(error) from error
        except ReaderError as error:
            line = self.text.count("\n", 0, error.position) + 1
            cause = f"The file holds the control character U+{error.character:04X}."
            raise ProjectError.at(self.file, line, cause, "Remove it.") from error
        # The scanner reports an impossible escape or %YAML version with built-in errors.
        except (ValueError, OverflowError, AssertionError) as error:
            cause = f"This is not valid YAML: {error}."
            raise ProjectError.at(self.file, 1, cause, "Check escapes and directives.") from error
        return root

    def _syntax_error(self, error: MarkedYAMLError) -> ProjectError:
        problem = str(error.problem)
        # An unclosed quote or bracket is only noticed further on; the place to look is its start.
        unclosed = any(word in str(error.context) for word in ("quoted", "flow", "simple key"))
        mark = (unclosed and error.context_mark) or error.problem_mark
        if "'\\t'" in problem:
            remedy = "Use spaces, not tabs."
        elif "another document" in problem:
            remedy = "Keep one definition in a file, and remove the '---'."
        else:
            remedy = "Check indentation, quotes and brackets, and quote text that holds ': '."
        cause = f"This is not valid YAML: {', '.join(filter(None, (error.context, problem)))}."
        return ProjectError.at(self.file, mark.line + 1, cause, remedy)

    def _too_deep(self, line: int) -> ProjectError:
        cause = f"The file is nested more than {MAX_DEPTH} levels deep."
        return ProjectError.at(self.file, line, cause, "No definition needs that; flatten it.")

    def _build(self, node: Node, at: Location, line: int) -> object:
        self._lines[at] = line
        # Aliases can make a short file expand without end.
        if len(at) > MAX_DEPTH:
            raise self._too_deep(line)
        if len(self._lines) > MAX_VALUES or self._expanded_chars > MAX_FILE_BYTES:
            cause = f"The file expands past {MAX_VALUES:,} values or {MAX_FILE_BYTES // 1024} KB."
            raise ProjectError.at(self.file, line, cause, "Use fewer aliases, or split it.")
        if not str(node.tag).startswith(_STANDARD_TAG):
            raise ProjectError.at(self.file, line, "YAML reads a leading '!' as a tag.", _QUOTE_IT)
        if isinstance(node, ScalarNode):
            tag = str(node.tag).removeprefix(_STANDARD_TAG)
            text = Scalar if tag in ("int", "float", "bool") else str
            return None if tag == "null" else text(self._text(node))
        if isinstance(node, MappingNode):
            return self._mapping(node, at)
        return [
            self._build(item, (*at, index), item.start_mark.line + 1)
            for index, item in enumerate(node.value)
        ]

    def _mapping(self, node: MappingNode, at: Location) -> dict[str, object]:
        built: dict[str, object] = {}
        for key_node, value in node.value:
            line = key_node.start_mark.line + 1
            if not isinstance(key_node, ScalarNode):
                cause = "YAML reads a leading '{{' as a mapping."
                raise ProjectError.at(self.file, line, cause, _QUOTE_IT)
            key = self._text(key_node)
            if key in built:
                cause = f"{key!r} is already set on line {self._lines[(*at, key)]}."
                raise ProjectError.at(self.file, line, cause, "Remove or rename one of them.")
            built[key] = self._build(value, (*at, key), line)
        return built

    def _text(self, node: ScalarNode) -> str:
        self._expanded_chars += len(node.value)
        try:
            # Joins the two halves of an emoji that was escaped the JSON way.
            return str(node.value.encode("utf-16", "surrogatepass").decode("utf-16"))
        except UnicodeDecodeError as error:
            cause = "A \\u escape gives only half of a character."
            line = node.start_mark.line + 1
            raise ProjectError.at(self.file, line, cause, "Type the character itself.") from error
