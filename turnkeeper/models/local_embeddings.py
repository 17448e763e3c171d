"""Sentence embeddings, computed on this machine by fastembed."""

import asyncio
import logging
import threading
import time
from concurrent.futures import Future, wait
from functools import cache, lru_cache
from typing import Any

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from turnkeeper.base.settings import RouterSettings
from turnkeeper.infra.environment import cache_folder

log = logging.getLogger(__name__)

Vectors = NDArray[np.float32]

_OWN_MODEL = RouterSettings().embedding_model
_SECONDS_BETWEEN_LOADS = 120
# A batch is padded to its longest text, and on one thread gains nothing to make up for it.
_UNPADDED = 1
# Messages wait this long for the first load, and not at all for a later try.
_PATIENCE_SECONDS = 15


class Embedder:
    def __init__(self, name: str) -> None:
        self._name = name
        self._model: Future[Any] | None = None
        self._begun_at = 0.0
        self._patient_until = 0.0

    def start_loading(self) -> Future[Any]:
        failed = self._model and self._model.done() and self._model.result() is None
        if not self._model or (
            failed and time.monotonic() - self._begun_at > _SECONDS_BETWEEN_LOADS
        ):
            self._model, self._begun_at = Future(), time.monotonic()
            self._patient_until = self._patient_until or self._begun_at + _PATIENCE_SECONDS
            # A daemon, so that a download in progress cannot keep the process from ending.
            threading.Thread(target=self._load, args=[self._model], daemon=True).start()
        return self._model

    async def embed(self, texts: tuple[str, ...]) -> Vectors | None:
        """Unit vectors, or None while the model cannot be had."""
        loading = self.start_loading()
        if not loading.done() and (left := self._patient_until - time.monotonic()) > 0:
            await asyncio.wait([asyncio.wrap_future(loading)], timeout=left)
        if not loading.done() or (model := loading.result()) is None:
            return None
        return await asyncio.to_thread(_unit_vectors, model, texts)

    def embed_now(self, texts: tuple[str, ...]) -> Vectors | None:
        """The same, for code that has a thread to itself. Lists of texts are remembered."""
        loading = self.start_loading()
        wait([loading], timeout=max(self._patient_until - time.monotonic(), 0))
        if not loading.done() or (model := loading.result()) is None:
            return None
        return (_remembered if len(texts) > 1 else _unit_vectors)(model, texts)

    def _load(self, result: Future[Any]) -> None:
        try:
            result.set_result(None if self._name == "none" else _open_model(self._name))
        except Exception as error:
            log.warning(
                "The embedding model %s cannot be loaded, so triggers match by words alone: %s",
                self._name,
                error,
            )
            result.set_result(None)


def _unit_vectors(model: Any, texts: tuple[str, ...]) -> Vectors:
    vectors = np.stack(list(model.embed(texts, _UNPADDED)))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)  # type: ignore[no-any-return]


_remembered = lru_cache(maxsize=1024)(_unit_vectors)


@cache
def embedder(name: str) -> Embedder:
    return Embedder(name)


def _open_model(name: str) -> Any:
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    if name == _OWN_MODEL and all(
        m["model"] != name for m in TextEmbedding.list_supported_models()
    ):
        TextEmbedding.add_custom_model(name, PoolingType.MEAN, True, ModelSource(hf=name), dim=384)
    folder = cache_folder() / "embeddings"
    folder.mkdir(parents=True, exist_ok=True)
    # Several processes start together, and one download serves them all.
    with FileLock(folder / "download.lock"):
        return TextEmbedding(name, cache_dir=str(folder), threads=1)
