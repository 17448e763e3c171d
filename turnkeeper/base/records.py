"""The three kinds of data class: stored, written by designers, and sent over HTTP."""

import re
from fnmatch import fnmatchcase
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

ID_PATTERN = r"^\w[\w.-]{0,63}$"

Identifier = Annotated[str, Field(pattern=ID_PATTERN)]
Wording = Annotated[str, Field(min_length=1, max_length=8000)]
Name = Annotated[str, Field(min_length=1, max_length=200)]


def _check_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("is not a web address. Write it like http://127.0.0.1:8080/v1")
    if parts.password:
        raise ValueError(
            "holds a password. Remove it, and name the secret in an environment variable"
        )
    return url


def _check_variable_name(name: str) -> str:
    if not (name.isascii() and name.isidentifier()):
        raise ValueError(
            "must be the name of an environment variable, not the secret itself. "
            "Write a name like MAIN_API_KEY"
        )
    return name


def _check_origin(text: str) -> str:
    """As a browser writes it."""
    origin = re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", text.lower().rstrip("/"))
    if not re.fullmatch(r"\*|https?://(\*\.)?[a-z0-9.-]+(:([0-9]{1,5}|\*))?", origin):
        raise ValueError("is not an origin. Write it like https://shop.example.com, with no path")
    return origin


Origin = Annotated[str, Field(max_length=300), AfterValidator(_check_origin)]
WebAddress = Annotated[str, Field(max_length=2000), AfterValidator(_check_url)]
VariableName = Annotated[str, AfterValidator(_check_variable_name)]


class Record(BaseModel):
    """Stored in MongoDB or in workflow histories.

    A new field needs a default, and a renamed one needs its stored name as its alias.
    """

    model_config = ConfigDict(frozen=True, serialize_by_alias=True, validate_by_name=True)

    def but(self, **changes: Any) -> Self:
        """A copy with some fields changed."""
        if unknown := changes.keys() - self.__pydantic_fields__.keys():
            raise TypeError(f"{type(self).__name__} has no field {min(unknown)!r}")
        return self.model_copy(update=changes)


class Authored(Record):
    """Written by hand in a project file, where an unknown key is a typing mistake."""

    model_config = ConfigDict(extra="forbid", validate_by_name=False, use_attribute_docstrings=True)


class Offered(Authored):
    """Something that a conversation can be held with."""

    description: str = Field("", max_length=2000)
    enabled: bool = True
    public: bool = False
    namespaces: tuple[Name, ...] = Field(("default",), min_length=1, max_length=50)
    origins: tuple[Origin, ...] = Field((), max_length=100)
    """Other sites whose pages may use it, like https://shop.example.com or https://*.example.com."""

    def admits(self, origin: str) -> bool:
        return any(fnmatchcase(origin, pattern) for pattern in self.origins)


class Wire(BaseModel):
    """Part of the HTTP contract."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
    )
