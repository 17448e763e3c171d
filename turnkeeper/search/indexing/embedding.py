"""Bringing a site's collection in line with MongoDB, a few documents at a time."""

import asyncio
import re
from bisect import bisect_right
from collections.abc import Iterator

from semantic_text_splitter import TextSplitter

from turnkeeper.search.qdrant.index import Index
from turnkeeper.search.qdrant.points import Chunk
from turnkeeper.search.sites import LOCALE, Document, Site, tag
from turnkeeper.search.stores import SearchStores, SiteCatalog
from turnkeeper.search.terms import chunk_weights
from turnkeeper.search.vectors import collection_of, embed, language_in, locale_of

# About the 128 tokens that small embedding models were trained on.
_SPLITTER = TextSplitter((250, 500))
_DOCUMENTS_AT_ONCE = 64
# A search waits for the write before it, so writes are kept short.
_CHUNKS_AT_ONCE = 64


def wanted_collections(index: Index, catalog: SiteCatalog) -> dict[str, str]:
    settings = catalog.settings.search
    return {
        id: collection_of(index.prefix, id, site, settings) for id, site in catalog.sites.items()
    }


async def index_some(stores: SearchStores, index: Index, id: str) -> bool:
    """False once there was nothing left. Raises `ModelError` and `QdrantError`."""
    catalog, store = await stores.catalog(), stores.documents
    site, settings = catalog.sites.get(id), catalog.settings.search
    if site is None or not (
        await store.count(id, unindexed=True) or await store.listed(id, "", 0, 1)
    ):
        return False
    name = wanted_collections(index, catalog)[id]
    if name not in await index.names():
        # In this order, so that an empty collection is never taken for a full one.
        await store.mark_unindexed(id)
        await drop_outdated(index, catalog)
        await index.create(name, len((await embed(settings, ["size"]) or [[]])[0]))
    pending = await store.unindexed(id, _DOCUMENTS_AT_ONCE)
    batch, pieces = await asyncio.to_thread(_one_batch, pending, site)
    if not batch:
        return False
    counts = {document.id: 0 for document, _ in batch} | {
        c.document: c.number + 1 for c, _ in pieces
    }
    await store.reserve(id, counts)
    for some in (
        pieces[at : at + _CHUNKS_AT_ONCE] for at in range(0, len(pieces), _CHUNKS_AT_ONCE)
    ):
        vectors = await embed(settings, [text for _, text in some])
        chunks = [
            chunk._replace(dense=vectors[n] if vectors else None)
            for n, (chunk, _) in enumerate(some)
        ]
        await index.replace(name, chunks, [])
    await index.replace(
        name, [], [(d.id, n) for d, _ in batch for n in range(counts[d.id], d.chunks)]
    )
    await store.mark_indexed(id, {document.id: digest for document, digest in batch}, counts)
    return True


async def drop_outdated(index: Index, catalog: SiteCatalog) -> None:
    """Kept, one would miss later changes, and pass for current if its model came back."""
    for name in set(await index.names()) - set(wanted_collections(index, catalog).values()):
        await index.drop(name)


def _one_batch(
    pending: list[tuple[Document, str]], site: Site
) -> tuple[list[tuple[Document, str]], list[tuple[Chunk, str]]]:
    pieces: list[tuple[Chunk, str]] = []
    for count, (document, _) in enumerate(pending):
        if len(pieces) >= 2 * _CHUNKS_AT_ONCE:
            return pending[:count], pieces
        pieces += _chunks(document, site)
    return pending, pieces


def _chunks(document: Document, site: Site) -> Iterator[tuple[Chunk, str]]:
    """Each is read under its document's title and its section's heading."""
    headings = [
        (0, ""),
        *((m.start(), m[1]) for m in re.finditer(r"^#{2,4} +(.{1,100})$", document.text, re.M)),
    ]
    locale, language = locale_of(document, site), language_in(document, site)
    tags = list({*document.tags, *([tag(LOCALE, locale)] if locale else [])})
    for number, (start, piece) in enumerate(_SPLITTER.chunk_indices(document.text)):
        heading = headings[bisect_right(headings, start, key=lambda found: found[0]) - 1][1]
        text = "\n".join(filter(None, (document.title, heading, piece)))
        yield (
            Chunk(
                document.id,
                number,
                start,
                start + len(piece),
                tags,
                None,
                chunk_weights(text, language),
            ),
            text,
        )
