"""One webhook delivery, signed as the Standard Webhooks specification says."""

import asyncio
from datetime import UTC, datetime
from functools import cache

import httpx
from standardwebhooks import Webhook

from turnkeeper.base.deliveries import Delivery
from turnkeeper.base.version import __version__
from turnkeeper.infra.http.cookies import no_cookies
from turnkeeper.infra.http.replies import read_reply
from turnkeeper.infra.http.retry_after import pause_asked_for

BAD_SECRET = Delivery("its secret begins with whsec_ but is not base64")


@cache
def _client() -> httpx.AsyncClient:
    headers = {"User-Agent": f"turnkeeper/{__version__}"}
    # With a limit, requests to a receiver that never answers would hold up those to the others.
    limits = httpx.Limits(max_connections=None, max_keepalive_connections=20)
    return httpx.AsyncClient(headers=headers, cookies=no_cookies(), limits=limits, timeout=None)  # noqa: S113


def signed_headers(secret: str, key: str, body: str) -> dict[str, str] | None:
    """None if the secret cannot be used."""
    now = datetime.now(UTC)
    try:
        signer = Webhook(secret if secret.startswith("whsec_") else secret.encode())
    except ValueError:
        return None
    return {
        "webhook-id": key,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": signer.sign(key, now, body),
    }


async def deliver(url: str, secret: str, key: str, body: str, seconds: float) -> Delivery:
    """Redirects are not followed, so that signed data goes only where the flow says."""
    if (signature := signed_headers(secret, key, body)) is None:
        return BAD_SECRET
    headers = {
        "Content-Type": "application/json",
        "Accept-Encoding": "gzip",
        "Idempotency-Key": key,
        **signature,
    }
    deadline = asyncio.get_running_loop().time() + seconds
    try:
        async with (
            asyncio.timeout_at(deadline) as waiting,
            _client().stream("POST", url, content=body, headers=headers) as response,
        ):
            # It has been delivered, however slowly the rest of the answer comes.
            waiting.reschedule(None)
            return await _outcome_of(response, deadline)
    except TimeoutError:
        return Delivery("its receiver did not answer in time", transient=True)
    except (httpx.InvalidURL, httpx.UnsupportedProtocol):
        return Delivery("its address is not valid")
    except httpx.HTTPError:
        return Delivery("its receiver could not be reached", transient=True)


async def _outcome_of(response: httpx.Response, deadline: float) -> Delivery:
    status = response.status_code
    if not response.is_success:
        transient = status >= 500 or status in (408, 409, 425, 429)
        pause = pause_asked_for(response.headers)
        return Delivery(f"its receiver answered HTTP {status}", transient, pause)
    return Delivery(reply=await read_reply(response, deadline))
