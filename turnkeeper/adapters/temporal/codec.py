"""How payloads are encoded, and encrypted with AES-256-GCM before they leave the process."""

from collections.abc import Sequence
from typing import Any

from temporalio.api.common.v1 import Payload
from temporalio.contrib.pydantic import PydanticJSONPlainPayloadConverter
from temporalio.converter import (
    CompositePayloadConverter,
    DataConverter,
    DefaultFailureConverterWithEncodedAttributes,
    DefaultPayloadConverter,
    PayloadCodec,
)

from turnkeeper.adapters.sealing import Seal, key_ids
from turnkeeper.core.calls import Label

_ENCRYPTED = b"binary/encrypted"
# Temporal makes a converter for each workflow. Sharing this part builds each type's validator once.
_JSON = PydanticJSONPlainPayloadConverter()


def data_converter(secret: str) -> DataConverter:
    return DataConverter(
        payload_converter_class=_Converter,
        payload_codec=_Encryption(secret),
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


class _Encryption(PayloadCodec):
    def __init__(self, secret: str) -> None:
        self._seal = Seal(secret, b"turnkeeper payloads")
        self._key_id = key_ids(secret)[0].encode()

    async def encode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return [p if "label" in p.metadata else self._encrypt(p) for p in payloads]

    async def decode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return [
            self._decrypt(p) if p.metadata.get("encoding") == _ENCRYPTED else p for p in payloads
        ]

    def _encrypt(self, payload: Payload) -> Payload:
        return Payload(
            metadata={"encoding": _ENCRYPTED, "encryption-key-id": self._key_id},
            data=self._seal.close(payload.SerializeToString()),
        )

    def _decrypt(self, payload: Payload) -> Payload:
        return Payload.FromString(self._seal.open(payload.data))
