"""MCP servers: where more tools come from."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from turnkeeper.base.records import Authored, Name, VariableName, WebAddress
from turnkeeper.base.tool_names import ToolName

Word = Annotated[str, Field(max_length=4000, pattern=r"^[^\x00]*$")]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9-]{1,100}$")]


class McpServer(Authored):
    name: Name | None = None
    description: str = Field("", max_length=2000)
    enabled: bool = True
    everywhere: bool = Field(False, alias="global")
    """Every agent and every direct chat gets its tools."""
    url: WebAddress | None = None
    """For streamable HTTP."""
    api_key_env: VariableName | None = None
    """The worker's variable that holds a bearer token."""
    headers_env: dict[HeaderName, VariableName] = Field({}, max_length=20)
    command: Word | None = None
    """For stdio. It runs in the project's folder."""
    args: tuple[Word, ...] = Field((), max_length=100)
    env: dict[VariableName, Word] = Field({}, max_length=50)
    pass_env: tuple[VariableName, ...] = Field((), max_length=50)
    """The worker's variables that the command also gets, such as secrets."""
    tools: tuple[ToolName, ...] | None = Field(None, max_length=500)
    """Offer only these."""
    needs_approval: tuple[ToolName, ...] = Field((), max_length=500)
    timeout_seconds: float = Field(60, gt=0, le=3600)

    @model_validator(mode="after")
    def _check_transport(self) -> Self:
        if bool(self.url) == bool(self.command):
            raise ValueError("needs either url or command. Give it one of them")
        if self.url and (self.args or self.env or self.pass_env):
            raise ValueError("has a url, so args, env and pass_env do nothing. Remove them")
        if self.command and (self.api_key_env or self.headers_env):
            raise ValueError("has a command, so it is sent no headers. Use pass_env for secrets")
        return self
