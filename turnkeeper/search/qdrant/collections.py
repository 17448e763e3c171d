"""Every call to Qdrant. As a program, it serves a local folder over its standard streams."""

import os
import pickle
import sys
import uuid
import warnings
from contextlib import suppress

import numpy as np
from qdrant_client import QdrantClient, models

from turnkeeper.search.qdrant.points import Chunk, Match, Query


class Collections:
    def __init__(self, client: QdrantClient) -> None:
        self._client = client

    def names(self) -> list[str]:
        return [collection.name for collection in self._client.get_collections().collections]

    def create(self, name: str, dimensions: int) -> None:
        dense = (
            {"dense": models.VectorParams(size=dimensions, distance=models.Distance.DOT)}
            if dimensions
            else {}
        )
        sparse = {"bm25": models.SparseVectorParams(modifier=models.Modifier.IDF)}
        self._client.create_collection(name, dense, sparse)
        self._client.create_payload_index(name, "tags", models.PayloadSchemaType.KEYWORD)

    def drop(self, name: str) -> None:
        self._client.delete_collection(name)

    def count(self, name: str) -> int:
        return self._client.count(name).count

    def replace(self, name: str, chunks: list[Chunk], gone: list[tuple[str, int]]) -> None:
        """A chunk's id comes from its document and its number, so doing this twice is harmless."""
        if chunks:
            self._client.upsert(name, [_point(chunk) for chunk in chunks])
        if gone:
            self._client.delete(name, models.PointIdsList(points=[_id(*place) for place in gone]))

    def search(self, name: str, query: Query) -> list[Match]:
        """The best by each measure, with both scores."""
        if not self._client.collection_exists(name):
            return []
        conditions = [
            models.FieldCondition(key="tags", match=models.MatchAny(any=t)) for t in query.tags
        ]
        wanted = models.Filter(must=[*conditions]) if conditions else None

        def best(using: str, vector: list[float] | models.SparseVector) -> list[models.ScoredPoint]:
            found = self._client.query_points(
                name,
                vector,
                using,
                query_filter=wanted,
                limit=query.limit,
                with_vectors=["dense"] if query.dense else False,
            )
            return found.points

        by_words = best("bm25", _sparse(query.sparse)) if query.sparse else []
        by_meaning = best("dense", query.dense) if query.dense else []
        bm25 = {point.id: point.score for point in by_words}
        return [
            Match(
                **{key: (point.payload or {})[key] for key in ("document", "start", "end")},
                similarity=_similarity(point, query),
                bm25=bm25.get(point.id, 0),
            )
            for point in {point.id: point for point in (*by_words, *by_meaning)}.values()
        ]


def _id(document: str, number: int) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_URL, f"{number} {document}"))


def _sparse(weights: dict[int, float]) -> models.SparseVector:
    return models.SparseVector(indices=list(weights), values=list(weights.values()))


def _point(chunk: Chunk) -> models.PointStruct:
    vectors: dict[str, models.Vector] = {"bm25": _sparse(chunk.sparse)}
    if chunk.dense:
        vectors["dense"] = chunk.dense
    payload = {
        "document": chunk.document,
        "start": chunk.start,
        "end": chunk.end,
        "tags": chunk.tags,
    }
    return models.PointStruct(id=_id(chunk.document, chunk.number), vector=vectors, payload=payload)


def _similarity(point: models.ScoredPoint, query: Query) -> float:
    stored = point.vector.get("dense") if isinstance(point.vector, dict) else None
    return float(np.dot(np.array(stored), query.dense)) if stored and query.dense else 0


def _serve(folder: str) -> None:
    # About what local mode lacks, which the manual covers.
    warnings.simplefilter("ignore")
    os.nice(5)
    collections = Collections(QdrantClient(path=folder))
    # The pipe closes however the worker ends.
    with suppress(EOFError, BrokenPipeError):
        while True:
            method, arguments = pickle.load(sys.stdin.buffer)  # noqa: S301 - from our own parent
            try:
                answer: tuple[object, str | None] = getattr(collections, method)(*arguments), None
            except Exception as error:
                answer = None, repr(error)
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve(sys.argv[1])
    os._exit(0)
