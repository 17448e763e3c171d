"""The requests of a connection that are offered as tools."""

import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, model_validator

from turnkeeper.base.exchanges import READING_METHODS, Request
from turnkeeper.base.json_values import check_json
from turnkeeper.base.yaml_scalars import with_yaml_types
from turnkeeper.connections.requests import (
    HeaderName,
    ParameterName,
    RequestError,
    Sendable,
    as_segment,
    check_path,
)

MAX_SCHEMA_BYTES = 32_000
MAX_SCHEMA_DEPTH = 17
PLACEHOLDER = re.compile(r"\{([^{}/]+)\}")


def _references_in(value: JsonValue) -> Iterator[str]:
    if isinstance(value, dict):
        yield from (key for key in ("$ref", "$dynamicRef") if isinstance(value.get(key), str))
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _references_in(child)


def _check_schema(schema: dict[str, JsonValue]) -> dict[str, JsonValue]:
    from jsonschema import Draft202012Validator, SchemaError

    check_json(schema, max_bytes=MAX_SCHEMA_BYTES, max_depth=MAX_SCHEMA_DEPTH, as_sent=True)
    # A validator would fetch a remote one, and few models follow a local one.
    if keyword := next(_references_in(schema), None):
        raise ValueError(f"holds a {keyword}. Write out what it refers to")
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        raise ValueError(f"is not a JSON Schema: {error.message[:200]}") from None
    if schema.get("type", "object") != "object":
        raise ValueError("must describe an object, with one property for each argument")
    return schema


class Operation(Sendable):
    name: str = Field(pattern=r"^[A-Za-z_][A-Za-z0-9_-]{0,63}$")
    """The tool's name, which no other tool may have."""
    description: str = Field("", max_length=2000)
    path: str = Field("", max_length=1000)
    """Like /bookings/{id}, where `id` is a parameter."""
    parameters: Annotated[
        dict[str, JsonValue], BeforeValidator(with_yaml_types), AfterValidator(_check_schema)
    ] = Field({})
    """A JSON Schema of an object. Those that are not in the path go in the body of a POST, PUT or
    PATCH, and otherwise in the query."""
    in_query: tuple[ParameterName, ...] = Field((), max_length=200)
    """Parameters that go in the query, though there is a body."""
    in_headers: tuple[HeaderName, ...] = Field((), max_length=20)
    body_from: ParameterName | None = None
    """The parameter that is the whole body."""
    needs_approval: bool = False

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        check_path(PLACEHOLDER.sub("x", self.path))
        for name in (*self._in_path, *self.in_query, *self.in_headers, self.body_from):
            if name and name not in self.properties:
                raise ValueError(f"has no parameter {name!r}. Add it under parameters.properties")
        if missing := [name for name in self.required if name not in self.properties]:
            raise ValueError(f"requires {missing[0]!r}. Add it under parameters.properties")
        if self.body_from and self.method in READING_METHODS:
            raise ValueError(f"is a {self.method}, which has no body. Remove body_from")
        return self

    @property
    def _in_path(self) -> list[str]:
        return PLACEHOLDER.findall(self.path)

    @property
    def properties(self) -> dict[str, Any]:
        found = self.parameters.get("properties")
        return found if isinstance(found, dict) else {}

    @property
    def required(self) -> list[str]:
        named = self.parameters.get("required")
        return list(
            dict.fromkeys([*self._in_path, *map(str, named if isinstance(named, list) else ())])
        )

    @property
    def arguments_schema(self) -> dict[str, Any]:
        """Closed, so that a model cannot send a field that it was not offered."""
        closed = {"properties": self.properties, "additionalProperties": False}
        return {**self.parameters, "type": "object", "required": self.required, **closed}

    def request(self, arguments: Mapping[str, JsonValue], key: str) -> Request:
        """Raises `RequestError`, whose message may quote an argument."""
        given = self._checked(arguments)
        path = PLACEHOLDER.sub(lambda found: as_segment(given[found[1]]), self.path)
        headers = {name: given[name] for name in self.in_headers if name in given}
        placed = {*self._in_path, *self.in_headers, self.body_from}
        rest = {name: value for name, value in given.items() if name not in placed}
        body = given.get(self.body_from or "")
        takes_fields = {*self.properties} - {*placed, *self.in_query}
        if self.method in ("POST", "PUT", "PATCH") and takes_fields and not self.body_from:
            body = {name: rest.pop(name) for name in [*rest] if name not in self.in_query}
        return Request(self.method, path, rest, headers, body, self.body_format, key)

    def _checked(self, arguments: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
        from jsonschema import Draft202012Validator
        from jsonschema.exceptions import best_match

        validator = Draft202012Validator(self.arguments_schema)
        # An empty slot, or a model's null, leaves out a parameter that cannot be null.
        given = {
            name: value
            for name, value in arguments.items()
            if value is not None
            or validator.evolve(schema=self.properties.get(name, {})).is_valid(None)
        }
        if error := best_match(validator.iter_errors(given)):
            place = ".".join(map(str, error.absolute_path))
            raise RequestError(": ".join(filter(None, (place, error.message[:300]))))
        return given
