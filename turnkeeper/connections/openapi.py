"""Making a connection of an OpenAPI 3 document."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from itertools import count, islice
from typing import Any, NamedTuple, get_args

from pydantic import ValidationError

from turnkeeper.base.exchanges import READING_METHODS, Method
from turnkeeper.connections.definition import MAX_OPERATIONS, Connection
from turnkeeper.connections.openapi_documents import Document, OpenApiError, listed
from turnkeeper.connections.operations import PLACEHOLDER, Operation
from turnkeeper.connections.requests import check_header_name

_MOST_PATHS = 10_000
_FORM = "application/x-www-form-urlencoded"


class Imported(NamedTuple):
    connection: Connection
    skipped: list[str]
    """Each operation that was left out, and why."""


def import_openapi(text: str, id: str, only: Collection[str] = (), prefix: str = "") -> Imported:
    """`id` goes into the names of the variables. Raises `OpenApiError`."""
    document = Document(text)
    stem = re.sub(r"^(?=\d)|[^A-Z0-9]+", "_", id.upper())
    access = _address(document, stem) | _security(document, stem)
    title = _words(document.mapping(document.root.get("info")).get("title"))[:200]
    try:
        connection = Connection.model_validate({"name": title or None, **access})
    except ValidationError as error:
        raise OpenApiError(f"has a server or a security scheme that {_cause(error)}") from None
    operations, skipped, names = [], [], set[str]()
    for path, method, shared, given in _operations_in(document):
        stem = _as_name(_words(given.get("operationId"))) or _as_name(f"{method} {path}").lower()
        name = _free_name(prefix + stem, names)
        names.add(name)
        if only and not {name, name.removeprefix(prefix)} & {*only}:
            continue
        try:
            fields = _fields(document, connection, path, method, shared, given)
            operations.append(Operation.model_validate({"name": name, **fields}))
        except (OpenApiError, ValidationError) as error:
            skipped.append(f"{method} {path[:200]} {_cause(error)}.")
        if len(operations) > MAX_OPERATIONS:
            raise OpenApiError(f"has more than {MAX_OPERATIONS} operations. Choose some by name")
    if missing := {*only} - names - {name.removeprefix(prefix) for name in names}:
        raise OpenApiError(f"has no operation named {min(missing)!r}")
    if not names:
        raise OpenApiError("has no operations under 'paths'")
    return Imported(connection.but(operations=tuple(operations)), skipped)


def _cause(error: OpenApiError | ValidationError) -> str:
    if isinstance(error, OpenApiError):
        return str(error)
    first = error.errors()[0]
    cause = first["msg"].removeprefix("Value error, ")
    return f"cannot be used: {' '.join((*map(str, first['loc'][:1]), cause))}"


def _words(value: object) -> str:
    text = str(value) if isinstance(value, str | int | float) else ""
    return " ".join(text[:4000].encode(errors="replace").decode().split())


def _address(document: Document, stem: str) -> dict[str, Any]:
    server = document.mapping(next(iter(listed(document.root.get("servers"))), None))
    variables = document.mapping(server.get("variables"))
    url = PLACEHOLDER.sub(
        lambda found: _words(document.mapping(variables.get(found[1])).get("default")) or found[0],
        _words(server.get("url")),
    )
    return {"url": url} if re.fullmatch(r"https?://[^{}]+", url) else {"url_env": f"{stem}_URL"}


def _security(document: Document, stem: str) -> dict[str, Any]:
    """The first way in that the document asks for, or else the first that it describes."""
    components = document.mapping(document.root.get("components"))
    schemes = document.mapping(components.get("securitySchemes"))
    wanted = document.mapping(next(iter(listed(document.root.get("security"))), None))
    access: dict[str, Any] = {}
    for name in islice(wanted, 5) if wanted else islice(schemes, 1):
        scheme = document.mapping(schemes.get(name))
        flow = document.mapping(document.mapping(scheme.get("flows")).get("clientCredentials"))
        if scheme.get("type") == "apiKey":
            key, place = _words(scheme.get("name")), scheme.get("in")
            held = access.setdefault("query_env" if place == "query" else "headers_env", {})
            variable = f"{stem}_{re.sub('[^A-Z0-9]+', '_', key.upper()).removeprefix('X_')}"
            held["Cookie" if place == "cookie" else key] = variable
        elif _words(scheme.get("scheme")).lower() == "basic":
            access["basic"] = {"username_env": f"{stem}_USER", "password_env": f"{stem}_PASSWORD"}
        elif flow:
            url = _words(flow.get("tokenUrl"))
            access["oauth"] = {
                **({"token_url": url} if "://" in url else {"token_url_env": f"{stem}_TOKEN_URL"}),
                "client_id_env": f"{stem}_CLIENT_ID",
                "client_secret_env": f"{stem}_CLIENT_SECRET",
                "scopes": listed(wanted.get(name)),
            }
        elif scheme:
            access.setdefault("headers_env", {})["Authorization"] = f"{stem}_AUTH"
    return access


def _operations_in(document: Document) -> Iterator[tuple[str, str, list[Any], dict[Any, Any]]]:
    paths = document.mapping(document.root.get("paths"))
    if len(paths) > _MOST_PATHS:
        raise OpenApiError(f"has more than {_MOST_PATHS:,} paths")
    for path in (path for path in paths if not str(path).startswith("x-")):
        item = document.mapping(paths[path])
        for method in get_args(Method):
            if isinstance(given := item.get(method.lower()), dict):
                yield _words(path), method, listed(item.get("parameters")), given


def _as_name(words: str) -> str:
    plain = unicodedata.normalize("NFKD", words).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9_-]+", "_", plain).strip("_")


def _free_name(wanted: str, taken: Collection[str]) -> str:
    stem = re.sub(r"^(?![A-Za-z_])", "_", wanted)[:58]
    numbered = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
    return next(name for name in numbered if name not in taken)


def _fields(
    document: Document,
    connection: Connection,
    path: str,
    method: str,
    shared: list[Any],
    given: dict[Any, Any],
) -> dict[str, Any]:
    document.begin_operation()
    if given.get("servers") not in (None, [], document.root.get("servers")):
        raise OpenApiError("has a server of its own, so it needs a connection of its own")
    properties: dict[str, Any] = {}
    required: list[str] = []
    places: dict[str, list[str]] = {"path": [], "query": [], "header": []}
    for name, place, parameter in _parameters(document, connection, shared, given):
        if name in properties:
            raise OpenApiError(f"has two parameters named {name!r}")
        described = _words(parameter.get("description"))[:500]
        properties[name] = document.schema(parameter.get("schema"), 2)
        properties[name] |= {"description": described} if described else {}
        required += [name] if parameter.get("required") is True or place == "path" else []
        places[place].append(name)
    fields: dict[str, Any] = {"method": method, "path": path, "in_headers": places["header"]}
    if method not in READING_METHODS and (body := document.mapping(given.get("requestBody"))):
        fields |= _body(document, body, method, properties, required)
    if method in ("POST", "PUT", "PATCH"):
        fields["in_query"] = places["query"]
    told = dict.fromkeys(filter(None, (_words(given.get(k)) for k in ("summary", "description"))))
    schema = {"type": "object", "properties": properties} if properties else {}
    return fields | {
        "description": "\n".join(told)[:1000],
        "parameters": schema | ({"required": required} if required else {}),
        # Nobody has yet judged what a model may do alone.
        "needs_approval": method not in READING_METHODS,
    }


def _parameters(
    document: Document, connection: Connection, shared: list[Any], given: dict[Any, Any]
) -> Iterator[tuple[str, str, dict[Any, Any]]]:
    """An operation's own replace those of its path."""
    found = {}
    for written in (*shared, *listed(given.get("parameters"))):
        document.spend()
        parameter = document.mapping(written)
        found[_words(parameter.get("name")), _words(parameter.get("in"))] = parameter
    for (name, place), parameter in found.items():
        if place == "header" and not _may_set(connection, name):
            continue
        if place == "query" and name in connection.query_env:
            continue
        if place in ("path", "query", "header"):
            yield name, place, parameter
        elif parameter.get("required") is True:
            raise OpenApiError(f"needs {name!r} in the {place or 'request'}, which cannot be sent")


def _may_set(connection: Connection, header: str) -> bool:
    try:
        check_header_name(header)
    except ValueError:
        return False
    is_ours = header.lower() in ("accept", "content-type", "authorization")
    return not (is_ours or connection.sets_header(header))


def _body(
    document: Document,
    body: dict[Any, Any],
    method: str,
    properties: dict[str, Any],
    required: list[str],
) -> dict[str, Any]:
    """Adds its fields to the parameters, or itself as one where they would not stand alone."""
    content = document.mapping(body.get("content"))
    kinds = {str(kind).partition(";")[0].strip().lower(): held for kind, held in content.items()}
    kind = next((kind for kind in ("application/json", "*/*", _FORM) if kind in kinds), None)
    if kind is None:
        raise OpenApiError("has a body that is neither application/json nor a form")
    schema = document.schema(document.mapping(kinds[kind]).get("schema"), 2)
    fields, named = schema.get("properties", {}), schema.get("required", [])
    made = {"body_format": "form" if kind == _FORM else "json"}
    is_plain = fields and not {"anyOf", "additionalProperties"} & {*schema}
    if is_plain and {*named} <= {*fields} and not {*fields} & {*properties} and method != "DELETE":
        properties |= fields
        required += named
        return made
    name = next(name for n in count() if (name := "body" + "_" * n) not in properties)
    properties[name] = schema
    required += [name] if body.get("required") is True else []
    return made | {"body_from": name}
