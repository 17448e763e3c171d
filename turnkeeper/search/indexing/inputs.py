"""Reading one input of a job, a file, a page or a sitemap, into documents."""

import asyncio
import hashlib
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from pydantic_core import from_json

from turnkeeper.base.errors import ToolError
from turnkeeper.documents.files import plain_name
from turnkeeper.documents.reader import CAPS, read_file
from turnkeeper.infra.http import crawler, pages
from turnkeeper.search.document_store import Origin
from turnkeeper.search.indexing import records, sitemaps
from turnkeeper.search.sites import MAX_FILE_BYTES, Content, Job, JobInput, JobProblem
from turnkeeper.search.stores import SearchStores
from turnkeeper.settings import Settings

_JSON_LINES = (".jsonl", ".ndjson")
_TABLES = (".csv", ".tsv")
_STORED_AT_ONCE = 500
_PROBLEMS_LISTED = 20
_MOST_INPUTS = 200_000
_CAPS_FOR_RECORDS = CAPS._replace(output_bytes=4 * MAX_FILE_BYTES)


class InputReader:
    def __init__(self, stores: SearchStores, settings: Settings, job: Job, input: JobInput) -> None:
        self._stores = stores
        self._settings = settings
        self._job, self._input = job, input
        self._origin = Origin(job, input.name, "")
        self._problems: list[JobProblem] = []

    async def read(self) -> list[JobProblem]:
        try:
            if self._input.kind in ("file", "records"):
                await self._read_upload(await self._stores.jobs.content(self._input))
            else:
                await self._read_address()
        except crawler.GoneError as error:
            # A page that is gone takes its document with it. A sitemap that is gone takes none.
            self._note(str(error), fatal=self._input.kind == "sitemap")
        except ToolError as error:
            self._note(str(error))
        if (more := len(self._problems) - _PROBLEMS_LISTED) > 0:
            self._problems[_PROBLEMS_LISTED:] = []
            self._note(f"It has {more:,} more problems.")
        return self._problems

    def _note(self, cause: str, *, fatal: bool = True) -> None:
        self._problems.append(JobProblem(input=self._input.name, cause=cause, fatal=fatal))

    async def _read_upload(self, content: bytes) -> None:
        name, documents = self._input.name, self._stores.documents
        self._origin = self._origin._replace(digest=hashlib.sha256(content).hexdigest())
        if await documents.keep_if_same(self._origin):
            return
        path = PurePosixPath(name.lower())
        if self._input.kind == "records":
            await self._store_rows(records.from_list(from_json(content)))
        elif path.suffix in (".xml", ".gz") and (
            found := await asyncio.to_thread(sitemaps.parse, content)
        ):
            # Whoever sent the file chose these hosts.
            await self._follow(found, await _networks_of(found.addresses))
        elif path.suffix in (*_JSON_LINES, *_TABLES, ".json"):
            await self._read_records(content, path.suffix)
        else:
            await self._read_document(name, content)
        if not self._problems:
            await documents.seal(self._origin)

    async def _read_records(self, content: bytes, suffix: str) -> None:
        name = self._input.name
        reading = await read_file("records.txt", content, MAX_FILE_BYTES, _CAPS_FOR_RECORDS)
        if reading.notice:
            self._note(f"It {reading.notice}", fatal=bool(reading.problem and content.strip()))
        rows: Iterable[records.Row] | None = records.from_json_lines(reading.text)
        if suffix in _TABLES:
            rows = records.from_csv(name, reading.text)
        elif suffix == ".json" and not re.match(
            r'\s*\[\s*\{.*?"(text|content|body)"\s*:', reading.text[:20_000], re.S
        ):
            rows = None
        if rows is not None:
            await self._store_rows(rows)
        elif reading.text:
            await self._store([_as_document(name, reading.text[: records.MAX_TEXT_CHARS])])

    async def _read_document(self, name: str, content: bytes, url: str | None = None) -> None:
        reading = await read_file(plain_name(name), content, records.MAX_TEXT_CHARS)
        if reading.image:
            self._note("It is an image, which has no text to index.", fatal=False)
        elif reading.notice:
            self._note(f"It {reading.notice}", fatal=reading.problem not in (None, "no-text"))
        if not reading.text:
            return
        document = _as_document(name, reading.text).but(url=url)
        if reading.media_type in crawler.WEB_PAGES:
            parsed = await asyncio.to_thread(pages.parse, crawler.Page(name, "", None, content))
            document = document.but(title=parsed.title or document.title)
        await self._store([document.but(fields={}) if url else document])

    async def _read_address(self) -> None:
        url, is_sitemap = self._input.name, self._input.kind == "sitemap"
        if (networks := self._input.networks) is None:
            networks = tuple(await _networks_of([url]))
        allowed = (*networks, *self._settings.tools.crawler_networks)
        page = await crawler.fetch(url, allowed, max_bytes=MAX_FILE_BYTES)
        if is_sitemap:
            if (found := await asyncio.to_thread(sitemaps.parse, page.content)) is None:
                raise ToolError("It is not a sitemap.")
            await self._follow(found, networks)
        elif page.media_type not in crawler.WEB_PAGES:
            await self._read_document(url, page.content, url)
        elif (parsed := await asyncio.to_thread(pages.parse, page)).text:
            text, fields = (
                parsed.text[: records.MAX_TEXT_CHARS],
                {"locale": parsed.locale} if parsed.locale else {},
            )
            await self._store(
                [Content(id=url, title=parsed.title or url, text=text, url=url, fields={**fields})]
            )
        else:
            self._note("It has no text. Scripts are not run.", fatal=False)

    async def _follow(self, sitemap: sitemaps.Sitemap, networks: Iterable[str]) -> None:
        _, so_far = await self._stores.jobs.progress(self._job)
        if len(sitemap.addresses) > sitemaps.MAX_ADDRESSES or so_far > _MOST_INPUTS:
            raise ToolError(
                f"It lists over {sitemaps.MAX_ADDRESSES:,} addresses, or the job {_MOST_INPUTS:,}."
            )
        kind = "sitemap" if sitemap.of_sitemaps else "page"
        listed = [
            JobInput(job=self._job.id, name=url, kind=kind, networks=tuple(networks))
            for url in sitemap.addresses
        ]
        await self._stores.jobs.add_inputs(listed)

    async def _store_rows(self, rows: Iterable[records.Row]) -> None:
        places: dict[str, str] = {}
        contents = []
        for place, row in await asyncio.to_thread(list, rows):
            if isinstance(row, str):
                self._note(f"{place.capitalize()} {row}.")
            elif places.setdefault(row.id, place) != place:
                self._note(
                    f"{place.capitalize()} has the same id as {places[row.id]}, and is left out."
                )
            else:
                contents.append(row)
        await self._store(contents)

    async def _store(self, contents: list[Content]) -> None:
        store = self._stores.documents
        for batch in (
            contents[at : at + _STORED_AT_ONCE] for at in range(0, len(contents), _STORED_AT_ONCE)
        ):
            taken = await store.ids_taken(self._origin, [content.id for content in batch])
            for id, other in taken.items():
                self._note(f"The id {id!r} is also in {other}, and is left out here.")
            if own := [content for content in batch if content.id not in taken]:
                await store.store(self._origin, own)
            # Its site was removed meanwhile, and another may be given the same name.
            if not await self._stores.jobs.get(self._origin.job.id):
                await store.delete_from(self._origin.job)
                return


def _as_document(name: str, text: str) -> Content:
    path = PurePosixPath(name)
    heading = (
        re.search(r"^# +(.{1,300})$", text[:2000], re.M)
        if path.suffix.lower() in (".md", ".markdown")
        else None
    )
    fields = {"type": path.suffix.lower().lstrip("."), "folder": "/".join(path.parts[:-1])}
    title = heading[1].strip() if heading else path.stem
    return Content(id=name, title=title, text=text, fields={k: v for k, v in fields.items() if v})


async def _networks_of(urls: list[str]) -> list[str]:
    addresses: list[str] = []
    with suppress(ValueError):
        for host in list(dict.fromkeys(urlsplit(url).hostname for url in urls))[:20]:
            with suppress(OSError):
                addresses += await crawler.resolve(host or "")
    return addresses
