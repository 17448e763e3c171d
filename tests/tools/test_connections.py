"""One request through a connection: where it may go, what it carries, and how its reply is read."""

import asyncio
import gzip
import socket
import threading
import time
from urllib.parse import parse_qs

import pytest

from tests.support.outside_api import HANG_UP, OutsideApi, Served
from tests.support.waiting import run_async
from turnkeeper.base.exchanges import Request
from turnkeeper.connections.definition import Connection
from turnkeeper.connections.sending import send

SECRET = "s3cret/with+signs"
VARIABLES = {"AUTH": f"Bearer {SECRET}", "KEY": SECRET}
GET = Request("GET", "/times")


def sent(api, request=GET, **fields):
    return run_async(send(Connection(url=f"{api.url}/api", **fields), request, VARIABLES))


def read(body, **headers):
    with OutsideApi(Served(200, body, {k.replace("_", "-"): v for k, v in headers.items()})) as api:
        return sent(api).reply


def test_a_request_carries_its_query_headers_form_and_the_connections_credentials():
    form = {"n": 7.0, "card": {"paid": True}, "note": "a&b", "none": None}
    request = Request("POST", "/a%2Fb", {"id": [1, 2]}, {"X-Who": "Łoś"}, form, "form", "k1")
    with OutsideApi() as api:
        basic = {"username": "me", "password_env": "KEY"}
        assert not sent(api, request, basic=basic, query_env={"key": "KEY"}).problem
    (seen,) = api.seen
    assert seen.target == "/api/a%2Fb?id=1&id=2&key=s3cret%2Fwith%2Bsigns"
    assert seen.body == b"n=7&card%5Bpaid%5D=true&note=a%26b"
    assert seen.headers["Authorization"] == "Basic bWU6czNjcmV0L3dpdGgrc2lnbnM="
    assert seen.headers["X-Who"].encode("latin-1").decode() == "Łoś"
    assert seen.headers["Idempotency-Key"] == "k1"


def test_nothing_in_a_request_leads_away_from_the_address_or_replaces_a_credential():
    with OutsideApi() as api, OutsideApi() as other:
        host = other.url.removeprefix("http://")
        paths = ["/..", "/a/../../b", "/%2e%2e/b", "/%252e%252e/b", "/..%2Fb", "/..;/b", "/a\\b"]
        paths += [f"//{host}/b", f"@{host}/b", f"{other.url}/b", "x", "/a?b=1", "/a#b", "/a\r\nb"]
        names = ["authorization", "Host", "X-Forwarded-Host", "Content-Length", "x_api_key"]
        requests = [Request("GET", path) for path in paths]
        requests += [GET._replace(headers={name: "x"}) for name in names]
        requests += [GET._replace(headers={"X-A": "a\r\nB: c"}), GET._replace(query={"key": 1})]
        secrets = {"Authorization": "AUTH", "X-Api-Key": "KEY"}
        for request in requests:
            outcome = sent(api, request, headers_env=secrets, query_env={"key": "KEY"})
            assert (bool(outcome.problem), outcome.transient) == (True, False), request
    assert api.seen == other.seen == []


def test_a_redirect_is_followed_only_below_the_address():
    with OutsideApi() as other:
        for location in (f"{other.url}/api/x", "/admin", "/api-2/x", "/api/%2e%2e/x", "../x"):
            with OutsideApi(Served(302, headers={"Location": location})) as api:
                assert "outside the connection's" in sent(api).problem
            assert len(api.seen) == 1
    assert other.seen == []
    with OutsideApi(Served(307, headers={"Location": "/api/b/"}), Served(201)) as api:
        assert sent(api, Request("POST", "/b", body={})).reply.status == 201
    assert api.lines == ["POST /api/b", "POST /api/b/"]
    with OutsideApi(Served(302, headers={"Location": "/api/b/"})) as api:
        assert sent(api, Request("POST", "/b")).in_doubt
    assert len(api.seen) == 1


def test_a_secret_that_the_service_quotes_is_hidden():
    def echo(seen):
        return Served(401, {"got": [seen.headers["Authorization"], seen.target], SECRET: 1})

    with OutsideApi(echo) as api:
        outcome = sent(api, headers_env={"Authorization": "AUTH"}, query_env={"key": "KEY"})
    assert outcome.reply.value == {"got": ["[secret]", "/api/times?key=[secret]"], "[secret]": 1}
    assert "s3cret" not in repr(outcome)


def test_a_missing_variable_is_named():
    with OutsideApi() as api:
        assert sent(api, headers_env={"X-Key": "GONE"}).problem == "it needs GONE, which is not set"


def oauth_with(issuer):
    return {"token_url": issuer.url, "client_id": "me", "client_secret_env": "KEY", "scopes": ["a"]}


def tokens(life):
    return [Served(200, {"access_token": f"token-no-{n}", "expires_in": life}) for n in (1, 2, 3)]


def test_a_token_is_shared_and_renewed_once_it_is_refused():
    with OutsideApi(*tokens(3600)) as issuer, OutsideApi() as api:
        connection = Connection(url=api.url, oauth=oauth_with(issuer))

        async def five_at_once():
            await asyncio.gather(*(send(connection, GET, VARIABLES) for _ in range(5)))

        run_async(five_at_once())
        assert [parse_qs(one.body.decode()) for one in issuer.seen] == [
            {"grant_type": ["client_credentials"], "scope": ["a"]}
        ]
        api.script = [Served(401), Served(200)]
        assert not sent(api, oauth=oauth_with(issuer)).problem
        api.script = [Served(401)]
        assert sent(api, oauth=oauth_with(issuer)).problem == "it answered HTTP 401"
    assert [one.headers["Authorization"][-1] for one in api.seen] == [*"111111", *"223"]


def test_a_token_is_renewed_before_it_expires_and_an_issuers_failure_sends_nothing():
    with OutsideApi(*tokens(0.1)[:2], HANG_UP) as issuer, OutsideApi() as api:
        for _ in range(3):
            outcome = sent(api, Request("POST"), oauth=oauth_with(issuer))
            time.sleep(0.1)
    assert [one.headers["Authorization"][-1] for one in api.seen] == ["1", "2"]
    assert ("OAuth token" in outcome.problem, outcome.in_doubt) == (True, False)


def test_only_a_request_that_was_sent_is_in_doubt():
    post, late = Request("POST", body={}), threading.Event()
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        closed = Connection(url=f"http://127.0.0.1:{unheard.getsockname()[1]}")
        assert run_async(send(closed, post))[1:] == ("it could not be reached", True, False)
    with OutsideApi(HANG_UP, Served(504), Served(500), late) as api:
        assert [sent(api, post).in_doubt for _ in range(3)] == [True, True, False]
        assert sent(api, post, timeout=0.5)[1:] == ("it did not answer in time", True, True)
        late.set()


@pytest.mark.parametrize(
    ("body", "headers", "value"),
    [
        ("Łódź".encode("iso-8859-2"), {"content_type": "text/plain; charset=ISO-8859-2"}, "Łódź"),
        ('{"a": "é"}'.encode("utf-8-sig"), {"content_type": "text/x; charset=latin1"}, {"a": "é"}),
        ('["é"]'.encode("utf-16"), {}, ["é"]),
        (b"[9007199254740993, 18446744073709551616]", {}, [2**53 + 1, str(2**64)]),
        (gzip.compress(b'{"$id": 1}', mtime=0), {"content_encoding": "gzip"}, {"$id": 1}),
        (b"NaN", {}, "NaN"),
        (b"", {"content_type": "application/json"}, None),
    ],
)
def test_a_reply_is_read_as_it_was_sent(body, headers, value):
    reply = read(body, **headers)
    assert (reply.unreadable, reply.value) == ("", value)


@pytest.mark.parametrize(
    ("body", "headers", "cause"),
    [
        (b"x" * 1_000_001, {}, "larger than"),
        (gzip.compress(b"x" * 20_000_000, mtime=0), {"content_encoding": "gzip"}, "larger than"),
        (gzip.compress(b"1234", mtime=0)[:-6], {"content_encoding": "gzip"}, "one whole gzip"),
        (b"x", {"content_encoding": "br"}, "compressed"),
        (b"\xa3\xf3d", {}, "declares no charset"),
        (b"x", {"content_type": "text/plain; charset=klingon"}, "not known"),
        (b'{"a": ', {"content_type": "application/json"}, "not valid JSON"),
        (b'["\\ud800"]', {"content_type": "application/json"}, "not valid JSON"),
        (b"[" * 50_000 + b"]" * 50_000, {}, "levels deep"),
        (b"12", {"Content_Length": "4"}, "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_reply_that_cannot_be_read_keeps_its_status_and_gives_its_cause(body, headers, cause):
    reply = read(body, **headers)
    assert (reply.status, reply.value, cause in reply.unreadable) == (200, None, True)
