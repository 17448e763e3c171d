"""The three kinds of data class: stored, written by designers, and sent over HTTP."""

from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

ID_PATTERN = r"^\w[\w.-]{0,63}$"

Identifier = Annotated[str, Field(pattern=ID_PATTERN)]
Wording = Annotated[str, Field(min_length=1, max_length=8000)]
Name = Annotated[str, Field(min_length=1, max_length=200)]


class Record(BaseModel):
    """Stored in MongoDB or in workflow histories, so a new field needs a default."""

    model_config = ConfigDict(frozen=True)

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)


class Authored(Record):
    """Written by hand in a project file, where an unknown key is a typing mistake."""

    model_config = ConfigDict(extra="forbid", serialize_by_alias=True)


class Wire(BaseModel):
    """Part of the HTTP contract."""

    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        use_attribute_docstrings=True,
    )
