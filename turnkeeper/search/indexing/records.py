"""Documents from JSON Lines and CSV. A bad row is named, and the others go on."""

import csv
from collections.abc import Iterator
from io import StringIO
from itertools import islice
from typing import Any

from pydantic_core import from_json

from turnkeeper.base.json_values import check_json
from turnkeeper.search.sites import Content

MAX_TEXT_CHARS = 2_000_000

Row = tuple[str, Content | str]
"""Where it is, and its document or else what is wrong with it."""

_TEXT_KEYS = ("text", "content", "body")
_ROWS_BEFORE_A_HEADER = 20

csv.field_size_limit(MAX_TEXT_CHARS)


def from_json_lines(text: str) -> Iterator[Row]:
    """Also a JSON array, which is what many tools export."""
    if text.lstrip().startswith("["):
        try:
            yield from from_list(from_json(text, allow_inf_nan=False))
        except ValueError as error:
            yield "the file", f"is not valid JSON ({error})"
        return
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if line.strip():
                yield f"line {number}", _content(from_json(line.strip(), allow_inf_nan=False))
        except ValueError as error:
            yield f"line {number}", f"is not valid JSON ({str(error).partition(' at line')[0]})"


def from_list(records: list[Any]) -> Iterator[Row]:
    return ((f"record {number}", _content(record)) for number, record in enumerate(records, 1))


def from_csv(name: str, text: str) -> Iterator[Row] | None:
    """None if no row names an id, a title or a text, which makes it one document like any other."""
    headers = [
        (len(row), delimiter, number)
        for delimiter in ",;\t|"
        for number, row in _first_rows(text, delimiter)
        if {"id", "title", *_TEXT_KEYS} & {cell.strip().casefold() for cell in row}
    ]
    if not headers:
        return None
    _, delimiter, start = max(headers, key=lambda found: (found[0] > 1, -found[2], found[0]))
    return _rows(name, text, delimiter, start)


def _reader(text: str, delimiter: str) -> Any:
    return csv.reader(
        StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True
    )


def _first_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    try:
        yield from enumerate(islice(_reader(text, delimiter), _ROWS_BEFORE_A_HEADER))
    except csv.Error:
        return


def _rows(name: str, text: str, delimiter: str, start: int) -> Iterator[Row]:
    reader = _reader(text, delimiter)
    header = [cell.strip() for cell in next(islice(reader, start, None))]
    count = 0
    while True:
        place = f"line {reader.line_num + 1}"
        try:
            cells = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error as error:
            yield place, f"is not valid CSV ({error})"
            continue
        if any(cells[len(header) :]):
            yield place, "has more cells than the header. Quote text that holds the separator"
        elif any(cells) and cells != header:
            count += 1
            yield place, _from_cells(header, cells, f"{name}#{count}")


def _from_cells(header: list[str], cells: list[str], usual_id: str) -> Content | str:
    record = {key: cell for key, cell in zip(header, cells, strict=False) if key and cell}
    columns = {key.casefold() for key in header}
    if not columns & set(_TEXT_KEYS):
        record["text"] = "\n".join(f"{key}: {cell}" for key, cell in record.items())
    return _content(record if "id" in columns else record | {"id": usual_id})


def _content(record: Any) -> Content | str:
    if not isinstance(record, dict):
        return "is not an object with an id and a text"
    known = {key.strip().casefold(): key for key in record}
    fields = dict(record)
    text_key = next((key for key in _TEXT_KEYS if key in known), "text")
    id, title, text, url, locale = (
        fields.pop(known.get(k), None) for k in ("id", "title", text_key, "url", "locale")
    )
    if type(id) not in (str, int) or not 0 < len(id := str(id).strip()) <= 1000:
        return "has no id of up to 1,000 characters"
    text = "\n\n".join(map(str, text)) if isinstance(text, list) else text or title
    if type(text) not in (str, int, float) or not (text := str(text).strip()):
        return "has no text"
    if len(text) > MAX_TEXT_CHARS:
        return f"has more than {MAX_TEXT_CHARS:,} characters of text"
    fields |= {"locale": str(locale).strip().replace("_", "-")} if locale else {}
    try:
        check_json(fields, max_bytes=16_384, max_depth=5)
    except ValueError as error:
        return f"has fields that cannot be kept: the whole {error}"
    return Content(
        id=id, title=str(title or id).strip()[:300], text=text, url=_link(url), fields=fields
    )


def _link(url: object) -> str | None:
    """Only what is safe to put behind a link."""
    text = str(url or "").strip()
    return text[:2000] if text.startswith(("http://", "https://", "/")) else None
