"""Working out from a function's signature where each of its arguments comes from."""

import inspect
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar, get_args, get_origin

from pydantic import BaseModel
from pydantic.alias_generators import to_camel

from api.http.arguments import query
from api.http.arguments.body import Form, JsonBody, JsonOrForm, MaxBytes, RawBody, Upload
from api.http.arguments.sources import Call, DocumentedAs, Header, PathVariable, Source

Marker = TypeVar("Marker")


@dataclass(frozen=True)
class From:
    """Annotates an argument that a function works out. Its signature is read like a handler's."""

    function: Callable[..., Any]


class Signature:
    """A function, and a source for each of its arguments."""

    def __init__(self, function: Callable[..., Any], path_names: Collection[str]) -> None:
        self._function = function
        self._sources: dict[str, Source] = {}
        for name, parameter in inspect.signature(function).parameters.items():
            if (source := _source_of(parameter, path_names)) is None:
                raise TypeError(
                    f"Nothing in a request gives {function.__name__} its {name!r}. It must be "
                    "in the path, a body, or a query parameter with a default or a parser."
                )
            self._sources[name] = source

    async def read(self, call: Call) -> Any:
        """Left to right, so the order of the arguments is the order of refusals."""
        arguments = {name: await source.read(call) for name, source in self._sources.items()}
        result = self._function(**arguments)
        return await result if inspect.isawaitable(result) else result

    def sources(self) -> Iterator[Source]:
        """With those of each `From` in its place."""
        for source in self._sources.values():
            yield from source.sources() if isinstance(source, Signature) else (source,)


def without_markers(annotation: Any) -> Any:
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation


def marker_on(annotation: Any, kind: type[Marker]) -> Marker | None:
    markers = getattr(annotation, "__metadata__", ())
    return next((marker for marker in markers if isinstance(marker, kind)), None)


def _source_of(parameter: inspect.Parameter, path_names: Collection[str]) -> Source | None:
    annotation = parameter.annotation
    if derived := marker_on(annotation, From):
        return Signature(derived.function, path_names)
    if parameter.name in path_names:
        return PathVariable(parameter.name)
    return (
        marker_on(annotation, Header)
        or marker_on(annotation, query.RestOfQuery)
        or _body_source(annotation)
        or _query_source(parameter)
    )


def _body_source(annotation: Any) -> Source | None:
    kind, limit = without_markers(annotation), marker_on(annotation, MaxBytes) or MaxBytes()
    if kind is bytes:
        return RawBody()
    if get_origin(kind) is Upload and (form := marker_on(annotation, Form)):
        (model,) = get_args(kind)
        return JsonOrForm(model, model, limit, form)
    if inspect.isclass(kind) and issubclass(kind, BaseModel):
        documented = marker_on(annotation, DocumentedAs)
        return JsonBody(kind, documented.model if documented else kind, limit)
    return None


def _query_source(parameter: inspect.Parameter) -> Source | None:
    name, kind = to_camel(parameter.name), without_markers(parameter.annotation)
    if kind == list[str]:
        return query.RepeatedParameter(name)
    if own := marker_on(parameter.annotation, query.Parsed):
        return query.QueryParameter(name, kind, parameter.default, own.parse)
    # Without a default it is more likely a misspelt path variable.
    if parameter.default is not parameter.empty and (parse := query.parser_for(kind)):
        return query.QueryParameter(name, kind, parameter.default, parse)
    return None
