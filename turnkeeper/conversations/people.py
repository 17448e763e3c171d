"""A person standing in for the agent."""

from typing import Annotated, Literal

from pydantic import Field

from turnkeeper.base.records import Record


class TakenOver(Record):
    type: Literal["taken-over"] = "taken-over"
    by: str


class PersonSaid(Record):
    type: Literal["person-said"] = "person-said"
    reply: str
    """The id under which its text is stored."""


PersonInput = Annotated[TakenOver | PersonSaid, Field(discriminator="type")]
