"""How payloads are encoded, and encrypted with AES-256-GCM before they leave the process.

A conversation's large ones are kept in MongoDB, and its history holds a reference to each. So no
flow can reach Temporal's limits, whatever its slots hold.
"""

import zlib
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, Self

from google.protobuf.message import Message
from temporalio.api.common.v1 import Payload
from temporalio.contrib.pydantic import PydanticJSONPlainPayloadConverter
from temporalio.converter import (
    CompositePayloadConverter,
    DataConverter,
    DefaultFailureConverterWithEncodedAttributes,
    DefaultPayloadConverter,
    PayloadCodec,
    SerializationContext,
    WithSerializationContext,
)

from turnkeeper.base.activity_refs import Label
from turnkeeper.base.workflow_ids import conversation_of
from turnkeeper.infra.sealing import Seal, key_ids
from turnkeeper.infra.temporal.payload_store import PayloadStore

_ENCRYPTED = b"binary/encrypted"
_COMPRESSED_FROM_BYTES = 4096
_STORED_FROM_BYTES = 8192
# Temporal makes a converter for each workflow. Sharing this part builds each type's validator once.
_JSON = PydanticJSONPlainPayloadConverter()


def data_converter(secret: str, store: PayloadStore | None = None) -> DataConverter:
    return DataConverter(
        payload_converter_class=_Converter,
        payload_codec=Codec(secret, store),
        # Error messages and stack traces would otherwise bypass the codec.
        failure_converter_class=DefaultFailureConverterWithEncodedAttributes,
    )


class _Converter(CompositePayloadConverter):
    def __init__(self) -> None:
        usual = DefaultPayloadConverter.default_encoding_payload_converters
        super().__init__(*(_JSON if part.encoding == _JSON.encoding else part for part in usual))

    def to_payloads(self, values: Sequence[Any]) -> list[Payload]:
        payloads = super().to_payloads(values)
        for value, payload in zip(values, payloads, strict=True):
            if isinstance(value, Label):
                payload.metadata["label"] = b"1"
        return payloads


class Codec(PayloadCodec, WithSerializationContext):
    def __init__(self, secret: str, store: PayloadStore | None) -> None:
        self._seal = Seal(secret, b"turnkeeper payloads")
        self._key_id = key_ids(secret)[0].encode()
        self._store = store
        self._conversation: str | None = None

    def with_context(self, context: SerializationContext) -> Self:
        codec = copy(self)
        codec._conversation = conversation_of(getattr(context, "workflow_id", None) or "")
        return codec

    async def encode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return [p if "label" in p.metadata else await self._encrypt(p) for p in payloads]

    async def decode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return [
            await self._decrypt(p) if p.metadata.get("encoding") == _ENCRYPTED else p
            for p in payloads
        ]

    async def make_whole(self, events: Sequence[Message]) -> None:
        """Put stored payloads in place of their references, so that the events can be replayed."""
        for payload in (p for event in events for p in _payloads_in(event)):
            if "stored" in payload.metadata:
                payload.data = await self._content(payload)
                del payload.metadata["stored"]

    async def _encrypt(self, payload: Payload) -> Payload:
        metadata = {"encoding": _ENCRYPTED, "encryption-key-id": self._key_id}
        data = payload.SerializeToString()
        if len(data) >= _COMPRESSED_FROM_BYTES:
            data, metadata["compressed"] = zlib.compress(data, level=1), b"zlib"
        data = self._seal.close(data)
        if len(data) >= _STORED_FROM_BYTES and self._store and self._conversation:
            data = (await self._store.put(self._conversation, data)).encode()
            metadata["stored"] = b"mongodb"
        return Payload(metadata=metadata, data=data)

    async def _decrypt(self, payload: Payload) -> Payload:
        data = self._seal.open(await self._content(payload))
        compressed = "compressed" in payload.metadata
        return Payload.FromString(zlib.decompress(data) if compressed else data)

    async def _content(self, payload: Payload) -> bytes:
        if "stored" not in payload.metadata:
            return payload.data
        if self._store is None:
            raise ValueError("A payload is kept in MongoDB. Download the history from the console")
        return await self._store.get(payload.data.decode())


def _payloads_in(message: Message) -> Iterator[Payload]:
    if isinstance(message, Payload):
        yield message
    for field, value in message.ListFields():
        if not field.message_type:
            continue
        is_map = field.message_type.GetOptions().map_entry
        parts = [value] if isinstance(value, Message) else value.values() if is_map else value
        for part in parts:
            yield from _payloads_in(part) if isinstance(part, Message) else ()
