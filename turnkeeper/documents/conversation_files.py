"""A conversation's files: taking uploads, and keeping and finding what tools use."""

import asyncio
import hashlib
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from mimetypes import MimeTypes
from typing import Any, Literal

from pydantic_core import to_jsonable_python

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.settings import MEGABYTE, Limits
from turnkeeper.documents.file_store import FileStore
from turnkeeper.documents.files import File, FileInfo, Reading, StoredFile, plain_name
from turnkeeper.documents.reader import read_file

_MEDIA_TYPES = MimeTypes()
_MEDIA_TYPES.add_type("image/webp", ".webp")


def check_uploads(uploads: Sequence[File], limits: Limits) -> None:
    if len(uploads) > limits.files_per_message:
        detail = (
            f"A message may have {limits.files_per_message} files, and this has {len(uploads)}."
        )
        raise RefusedError(Code.TOO_MANY_FILES, detail)
    for upload in uploads:
        if len(upload.content) > limits.file_bytes:
            size = f"{plain_name(upload.name)} is {len(upload.content) / MEGABYTE:,.1f} MB"
            detail = f"{size}, and the limit is {limits.file_megabytes:g} MB."
            raise RefusedError(Code.FILE_TOO_LARGE, detail)


class ConversationFiles:
    def __init__(self, store: FileStore, conversation: str, limits: Limits) -> None:
        self._store = store
        self._conversation = conversation
        self._limits = limits
        self.made: list[FileInfo] = []

    async def accept(self, uploads: Sequence[File]) -> tuple[FileInfo, ...]:
        """One that cannot be read is kept too, with a notice that says why."""
        if not uploads:
            return ()
        check_uploads(uploads, self._limits)
        present = {f.id: f for f in await self._store.of_conversation(self._conversation)}
        wanted = {self._id_of(upload): upload for upload in uploads}
        attached = {id for id, file in present.items() if file.origin == "visitor"}
        if len({*attached, *wanted}) > (most := self._limits.files_per_conversation):
            detail = f"A conversation may have {most} files. Begin a new one."
            raise RefusedError(Code.TOO_MANY_FILES, detail)

        async def take(id: str, upload: File) -> FileInfo:
            if id in present:
                return present[id].info
            name, most = plain_name(upload.name), self._limits.file_text_chars
            reading = await read_file(name, upload.content, most)
            # Stored, the failure would also be the answer to sending the file again.
            if reading.problem == "unavailable":
                raise RefusedError(Code.SERVICE_UNAVAILABLE, f"{name} {reading.notice}")
            return await self.keep(upload, "visitor", reading)

        return tuple(await asyncio.gather(*(take(*item) for item in wanted.items())))

    async def keep(
        self,
        file: File,
        origin: Literal["visitor", "tool", "result"],
        reading: Reading | None = None,
    ) -> FileInfo:
        name = plain_name(file.name)
        guessed = _MEDIA_TYPES.guess_type(name)[0] or Reading().media_type
        record = StoredFile(
            id=self._id_of(file, origin),
            name=name,
            media_type=reading.media_type if reading else guessed,
            size=len(file.content),
            notice=reading.notice if reading else "",
            conversation=self._conversation,
            origin=origin,
            at=datetime.now(UTC),
        )
        return (await self._store.add(record, file.content, reading or Reading())).info

    async def fetch(self, keys: Sequence[str]) -> tuple[dict[str, File], list[str]]:
        """Those with these ids or names, the latest of a name; and the names of all."""
        files = [
            f for f in await self._store.of_conversation(self._conversation) if f.origin != "result"
        ]
        known = {key: file for file in files for key in (file.id, file.name)}
        found = {
            key: File(known[key].name, await self._store.content(known[key]))
            for key in set(keys) & known.keys()
        }
        return found, list(dict.fromkeys(file.name for file in files))

    async def reading(self, id: str) -> Reading:
        file = await self._store.get(id)
        if file is None or file.conversation != self._conversation:
            return Reading(problem="unreadable", notice="is not one of this conversation's.")
        if file.origin == "visitor":
            return (await self._store.readings(self._conversation, [id]))[id]
        return await read_file(
            file.name, await self._store.content(file), self._limits.file_text_chars
        )

    async def as_json(self, result: Any, describe: Callable[[FileInfo], Any]) -> Any:
        """A tool's result, with each `File` in it stored. Raises `ValueError` if it is no JSON."""
        files: list[File] = []
        try:
            _with_files(result, files.append)
        except RecursionError as error:
            raise ValueError("it holds itself") from error
        for file in files:
            if not isinstance(file.content, bytes) or len(file.content) > self._limits.file_bytes:
                raise ValueError(
                    f"a file must be bytes, and at most {self._limits.file_megabytes:g} MB"
                )
        kept = {file: await self.keep(file, "tool") for file in files}
        self.made = list(kept.values())
        return to_jsonable_python(_with_files(result, lambda file: describe(kept[file])))

    def _id_of(self, file: File, origin: str = "visitor") -> str:
        """The same file again is the same file. The conversation's id makes it unguessable."""
        named = f"{self._conversation}/{origin}/{plain_name(file.name)}/".encode()
        return hashlib.sha256(named + file.content).hexdigest()[:32]


def _with_files(value: Any, replace: Callable[[File], Any]) -> Any:
    if isinstance(value, File):
        return replace(value)
    if isinstance(value, dict):
        return {key: _with_files(item, replace) for key, item in value.items()}
    return (
        [_with_files(item, replace) for item in value] if isinstance(value, list | tuple) else value
    )
