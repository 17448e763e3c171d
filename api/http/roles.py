"""Each route declares who may use it. One that declares nothing is refused."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from turnkeeper.access.roles import Role

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Allowed(NamedTuple):
    roles: tuple[Role, ...]
    visitors: bool


def allow(*roles: Role, visitors: bool = False) -> Callable[[Handler], Handler]:
    """Those roles, and any that include one of them."""

    def declare(handler: Handler) -> Handler:
        handler.__dict__["allowed"] = Allowed(roles, visitors)
        return handler

    return declare


allow_anyone = allow("monitor", visitors=True)


def allowed_on(handler: object) -> Allowed:
    return getattr(handler, "allowed", Allowed((), visitors=False))
