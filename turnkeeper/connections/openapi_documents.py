"""An OpenAPI document as plain data, with its local references written out."""

import json
import math
from typing import Any
from urllib.parse import unquote

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.constructor import SafeConstructor
from ruamel.yaml.error import YAMLError

MAX_DOCUMENT_BYTES = 5_000_000
_MAX_DOCUMENT_DEPTH = 100
_MOST_HOPS = 20
# For one operation, and for all. References and aliases can make a short text expand without end.
_MOST_VALUES = 3000
_MOST_VALUES_IN_ALL = 500_000
# What is deeper may be anything, since a project's file holds only 20 levels.
_SCHEMA_DEPTH = 12
_PLAIN = (
    *("type", "description", "format", "enum", "const", "default", "pattern", "multipleOf"),
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength"),
    *("minItems", "maxItems", "uniqueItems"),
)


class OpenApiError(ValueError):
    """Worded to follow the name of the document, or of an operation."""


class _WithoutDates(SafeConstructor):
    """As in JSON, 2027-03-01 stays the text that it is."""


_WithoutDates.add_constructor("tag:yaml.org,2002:timestamp", SafeConstructor.construct_yaml_str)


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        yaml = YAML(typ="safe", pure=True)
        yaml.max_depth = _MAX_DOCUMENT_DEPTH
        yaml.Constructor = _WithoutDates
        return yaml.load(text)


class Document:
    def __init__(self, text: str) -> None:
        if len(text.encode(errors="replace")) > MAX_DOCUMENT_BYTES:
            raise OpenApiError(f"is larger than {MAX_DOCUMENT_BYTES:,} bytes")
        if not text.strip():
            raise OpenApiError("is empty")
        try:
            root = _parsed(text.removeprefix("\ufeff"))
        except (RecursionError, MaxDepthExceededError):
            raise OpenApiError("is nested too deeply") from None
        # The scanner reports some mistakes with built-in errors.
        except (YAMLError, ValueError, TypeError, OverflowError, AssertionError) as error:
            mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
            place = f" on line {mark.line + 1}" if mark else ""
            raise OpenApiError(f"is neither JSON nor YAML{place}: {str(problem)[:200]}") from None
        version = root.get("openapi") if isinstance(root, dict) else None
        if not (isinstance(root, dict) and isinstance(version, str | float | int)):
            raise OpenApiError("has no 'openapi' key. Convert a Swagger 2 document to OpenAPI 3")
        if str(version).partition(".")[0] != "3":
            raise OpenApiError("is not of OpenAPI 3")
        self.root: dict[Any, Any] = root
        self._spent = self._spent_before = 0

    def begin_operation(self) -> None:
        self._spent_before = self._spent

    def spend(self) -> None:
        self._spent += 1
        if self._spent > _MOST_VALUES_IN_ALL:
            raise OpenApiError("comes after too many others. Import it by name")
        if self._spent - self._spent_before > _MOST_VALUES:
            raise OpenApiError("has parameters that are too many to offer to a model")

    def mapping(self, value: object) -> dict[Any, Any]:
        """What it is or refers to. Empty for anything but a mapping."""
        for _ in range(_MOST_HOPS):
            if not isinstance(value, dict):
                return {}
            if not isinstance(pointer := value.get("$ref"), str):
                return value
            target = self._at(pointer)
            beside = {key: held for key, held in value.items() if key != "$ref"}
            value = target | beside if beside and isinstance(target, dict) else target
        raise OpenApiError("has references that go round in a circle")

    def _at(self, pointer: str) -> object:
        if not pointer.startswith("#/"):
            raise OpenApiError("refers to another document. Bundle them into one first")
        found: Any = self.root
        for step in unquote(pointer).split("/")[1:]:
            key = step.replace("~1", "/").replace("~0", "~")
            try:
                found = found[int(key) if isinstance(found, list) else key]
            except (LookupError, TypeError, ValueError):
                raise OpenApiError(f"refers to {pointer[:200]}, which is not there") from None
        return found

    def schema(self, value: object, depth: int = 0, within: tuple[int, ...] = ()) -> dict[str, Any]:
        """As JSON Schema 2020-12, with what a request needs of it."""
        self.spend()
        given = self.mapping(value)
        # The value too, since a reference with keys beside it gives a new mapping each time.
        if depth > _SCHEMA_DEPTH or {id(given), id(value)} & {*within}:
            return {}
        if len(within) > 2 * _MAX_DOCUMENT_DEPTH:
            raise OpenApiError("has a schema that is nested too deeply")
        within = (*within, id(given), id(value))
        made = {key: self._plain(given[key]) for key in _PLAIN if key in given}
        _modernize(made, is_nullable=given.get("nullable") is True)
        for key in ("items", "additionalProperties"):
            if isinstance(given.get(key), dict):
                made[key] = self.schema(given[key], depth + 1, within)
        # Without their discriminators, several of a `oneOf` may fit.
        if options := listed(given.get("anyOf")) or listed(given.get("oneOf")):
            made["anyOf"] = [self.schema(option, depth + 2, within) for option in options]
        self._add_properties(made, given, depth, within)
        for part in listed(given.get("allOf")):
            made = _merged(self.schema(part, depth, within), made)
        return made

    def _add_properties(
        self, made: dict[str, Any], given: dict[Any, Any], depth: int, within: tuple[int, ...]
    ) -> None:
        properties = given.get("properties")
        held = properties if isinstance(properties, dict) else {}
        served = {name for name in held if self.mapping(held[name]).get("readOnly") is True}
        if sent := [name for name in held if name not in served]:
            made["properties"] = {str(n): self.schema(held[n], depth + 2, within) for n in sent}
        names = (name for name in listed(given.get("required")) if isinstance(name, str | int))
        if required := [str(name) for name in names if name not in served]:
            made["required"] = list(dict.fromkeys(required))

    def _plain(self, value: object, depth: int = 0) -> Any:
        self.spend()
        if isinstance(value, dict | list) and depth > 1:
            return None
        if isinstance(value, dict):
            return {str(key): self._plain(child, depth + 1) for key, child in value.items()}
        if isinstance(value, list):
            return [self._plain(item, depth + 1) for item in value]
        if isinstance(value, float) and not math.isfinite(value):
            return None
        return value if isinstance(value, str | int | float | None) else None


def listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _modernize(schema: dict[str, Any], *, is_nullable: bool) -> None:
    """OpenAPI 3.0 says these things in a way of its own."""
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(schema.get(flag), bool) and schema.pop(flag) and bound in schema:
            schema[flag] = schema.pop(bound)
    if is_nullable and isinstance(schema.get("type"), str):
        schema["type"] = [schema["type"], "null"]
    if "description" in schema:
        schema["description"] = " ".join(str(schema["description"] or "").split())[:500]


def _merged(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    merged = first | second
    if "properties" in merged:
        merged["properties"] = first.get("properties", {}) | second.get("properties", {})
    if "required" in merged:
        names = (*first.get("required", ()), *second.get("required", ()))
        merged["required"] = list(dict.fromkeys(names))
    return merged
