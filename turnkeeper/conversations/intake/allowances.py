"""How much visitors may ask for. Key holders have no limits."""

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.settings import Limits
from turnkeeper.infra.valkey.counters import Counters, Window

_DAY = 86_400


async def count_request(counters: Counters, limits: Limits, address: str) -> None:
    window, most = Window(f"requests:{address}", 60), limits.visitor_requests_per_minute
    if most and (await counters.add(1, window))[0] > most:
        detail = f"A visitor may make {most:,} requests a minute. Try again in a moment."
        raise RefusedError(Code.RATE_LIMITED, detail, retryAfter=window.seconds_left)


async def require_tokens(counters: Counters, limits: Limits, payer: str) -> None:
    """An answer that has begun is always finished, so a budget can be overrun by those."""
    budgets = limits.visitor_tokens_per_day, limits.all_visitors_tokens_per_day
    if not any(budgets):
        return
    windows = _token_windows(payer)
    for spent, most in zip(await counters.add(0, *windows), budgets, strict=True):
        if most and spent >= most:
            detail = "Today's allowance for answers is used up. It is renewed at midnight UTC."
            raise RefusedError(Code.BUDGET_SPENT, detail, retryAfter=windows[0].seconds_left)


async def spend_tokens(counters: Counters, payer: str, answer_key: str, tokens: int) -> None:
    """Once for each answer, however often a retry finds it stored."""
    if await counters.is_first(f"tokens:{answer_key}", _DAY):
        await counters.add(tokens, *_token_windows(payer))


def _token_windows(payer: str) -> tuple[Window, Window]:
    return Window(f"tokens:{payer}", _DAY), Window("tokens", _DAY)
