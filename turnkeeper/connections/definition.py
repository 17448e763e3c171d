"""What a connection's file can say."""

from collections import Counter
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from turnkeeper.base.records import Authored, Name, VariableName, WebAddress
from turnkeeper.connections.operations import Operation
from turnkeeper.connections.requests import HeaderName, ParameterName

MAX_OPERATIONS = 500


class BasicAuth(Authored):
    username: Name | None = None
    username_env: VariableName | None = None
    password_env: VariableName | None = None
    """Without it the password is empty, as for services that take their key as the username."""

    @model_validator(mode="after")
    def _check_username(self) -> Self:
        if bool(self.username) == bool(self.username_env):
            raise ValueError("needs either username or username_env. Give it one of them")
        if self.username and not self.password_env:
            raise ValueError("has no secret. Add password_env")
        return self


class OAuth(Authored):
    """The client credentials grant."""

    token_url: WebAddress | None = None
    token_url_env: VariableName | None = None
    client_id: Name | None = None
    client_id_env: VariableName | None = None
    client_secret_env: VariableName
    scopes: tuple[Name, ...] = Field((), max_length=50)
    audience: Name | None = None
    credentials_in: Literal["header", "body"] = "header"
    """How the token's issuer wants the client's id and secret."""

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        for name in ("token_url", "client_id"):
            if bool(getattr(self, name)) == bool(getattr(self, f"{name}_env")):
                raise ValueError(f"needs either {name} or {name}_env. Give it one of them")
        return self


class Connection(Authored):
    name: Name | None = None
    description: str = Field("", max_length=2000)
    url: WebAddress | None = None
    """Every request goes to this address, or below it."""
    url_env: VariableName | None = None
    """For an address that is itself a secret, or that differs between installations."""
    headers: dict[HeaderName, Annotated[str, Field(pattern=r"^[ -~]{1,2000}$")]] = Field(
        {}, max_length=20
    )
    """Sent with every request. For a secret, use `headers_env`."""
    headers_env: dict[HeaderName, VariableName] = Field({}, max_length=20)
    """The worker's variable that holds each header's whole value."""
    query_env: dict[ParameterName, VariableName] = Field({}, max_length=20)
    """The same, for a service that takes its key in the query."""
    basic: BasicAuth | None = None
    oauth: OAuth | None = None
    timeout: float = Field(10, gt=0, le=300)
    """Seconds for one request, with its whole reply."""
    designers_may_try: Literal["nothing", "reading", "anything"] = "reading"
    """From the console, where `reading` is GET, HEAD and OPTIONS. An admin may try anything."""
    operations: tuple[Operation, ...] = Field((), max_length=MAX_OPERATIONS)
    """Tools for agents, model nodes and tool nodes."""

    @model_validator(mode="after")
    def _check_whole(self) -> Self:
        if bool(self.url) == bool(self.url_env):
            raise ValueError("needs either url or url_env. Give it one of them")
        by_header = "authorization" in map(str.lower, (*self.headers, *self.headers_env))
        if len([way for way in (by_header, self.basic, self.oauth) if way]) > 1:
            raise ValueError("has more than one of basic, oauth and Authorization. Keep one")
        for name, count in Counter(operation.name for operation in self.operations).items():
            if count > 1:
                raise ValueError(f"has two operations named {name!r}. Rename one")
        return self

    def sets_header(self, name: str) -> bool:
        """Some servers read `X_Key` as `X-Key`."""
        own = [*self.headers, *self.headers_env]
        own += ["Authorization"] if self.basic or self.oauth else []
        return name.lower().replace("_", "-") in {one.lower().replace("_", "-") for one in own}
