"""OAuth access tokens, kept in the worker's memory and nowhere else."""

import asyncio
import re
import time
from dataclasses import dataclass, field
from urllib.parse import quote_plus, urlencode

from turnkeeper.base.exchanges import Exchange
from turnkeeper.connections.credentials import Variables, address, basic_header, variable
from turnkeeper.connections.definition import OAuth
from turnkeeper.infra.http.exchanging import exchange

_SECONDS_TO_SPARE = 30
_USUAL_LIFE_SECONDS = 3600


@dataclass(repr=False)
class _Kept:
    token: str = ""
    good_until: float = 0
    renewing: asyncio.Lock = field(default_factory=asyncio.Lock)


_kept: dict[tuple[object, ...], _Kept] = {}


async def token_for(
    oauth: OAuth, variables: Variables, seconds: float, refused: str | None = None
) -> str | Exchange:
    """A token other than the one that was `refused`, or why there is none."""
    url = address(oauth.token_url, oauth.token_url_env, variables)
    client = oauth.client_id or variable(str(oauth.client_id_env), variables)
    secret = variable(oauth.client_secret_env, variables)
    form = {"grant_type": "client_credentials"}
    form |= {"scope": " ".join(oauth.scopes)} if oauth.scopes else {}
    form |= {"audience": oauth.audience} if oauth.audience else {}
    headers = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "application/json"}
    if oauth.credentials_in == "body":
        form |= {"client_id": client, "client_secret": secret}
    else:
        headers["Authorization"] = basic_header(quote_plus(client), quote_plus(secret))
    kept = _kept.setdefault((oauth, url, client, secret), _Kept())
    # Counted from before the lock, so that those who queue for a dead issuer all give up in time.
    deadline = asyncio.get_running_loop().time() + seconds
    async with kept.renewing:
        if kept.token != refused and time.monotonic() < kept.good_until:
            return kept.token
        kept.good_until = 0
        issued, _ = await exchange("POST", url, headers, urlencode(form).encode(), deadline)
        return _keep(issued, kept)


def _keep(issued: Exchange, kept: _Kept) -> str | Exchange:
    if issued.problem or not issued.reply:
        problem = f"the issuer of its OAuth token failed: {issued.problem}"
        return Exchange(problem=problem, transient=issued.transient)
    fields = issued.reply.value if isinstance(issued.reply.value, dict) else {}
    token, life = fields.get("access_token"), str(fields.get("expires_in"))
    if not (isinstance(token, str) and re.fullmatch(r"[!-~]+", token)):
        return Exchange(problem="the issuer of its OAuth token gave no access_token")
    seconds = float(life) if re.fullmatch(r"[0-9]{1,9}(\.[0-9]+)?", life) else _USUAL_LIFE_SECONDS
    kept.token = token
    kept.good_until = time.monotonic() + seconds - min(_SECONDS_TO_SPARE, seconds / 2)
    return token
