"""How payloads are encoded, and encrypted with AES-256-GCM before they leave the process."""

import os
from collections.abc import Sequence
from typing import Any

from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF
from temporalio.api.common.v1 import Payload
from temporalio.contrib.pydantic import PydanticPayloadConverter
from temporalio.converter import (
    DataConverter,
    DefaultFailureConverterWithEncodedAttributes,
    PayloadCodec,
)

from turnkeeper.core.calls import Label

_ENCRYPTED = b"binary/encrypted"
_NONCE_BYTES = 12


def key_id(secret: str) -> str:
    """Tells keys apart without giving them away."""
    return _derive(secret, b"turnkeeper key id")[:8].hex()


def data_converter(secret: str) -> DataConverter:
    return DataConverter(
        payload_converter_class=_Converter,
        payload_codec=_Encryption(secret),
        # Error messages and stack traces would otherwise bypass the codec.
        failure_converter_class=DefaultFailureConverterWithEncodedAttributes,
    )


def _derive(secret: str, purpose: bytes) -> bytes:
    return HKDF(SHA256(), length=32, salt=None, info=purpose).derive(secret.encode())


class _Converter(PydanticPayloadConverter):
    def to_payloads(self, values: Sequence[Any]) -> list[Payload]:
        payloads = super().to_payloads(values)
        for value, payload in zip(values, payloads, strict=True):
            if isinstance(value, Label):
                payload.metadata["label"] = b"1"
        return payloads


class _Encryption(PayloadCodec):
    def __init__(self, secret: str) -> None:
        self._cipher = AESGCM(_derive(secret, b"turnkeeper payloads"))
        self._key_id = key_id(secret).encode()

    async def encode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return [p if "label" in p.metadata else self._encrypt(p) for p in payloads]

    async def decode(self, payloads: Sequence[Payload]) -> list[Payload]:
        return [
            self._decrypt(p) if p.metadata.get("encoding") == _ENCRYPTED else p for p in payloads
        ]

    def _encrypt(self, payload: Payload) -> Payload:
        nonce = os.urandom(_NONCE_BYTES)
        return Payload(
            metadata={"encoding": _ENCRYPTED, "encryption-key-id": self._key_id},
            data=nonce + self._cipher.encrypt(nonce, payload.SerializeToString(), None),
        )

    def _decrypt(self, payload: Payload) -> Payload:
        if payload.metadata["encryption-key-id"] != self._key_id:
            raise ValueError("This payload was encrypted with another TURNKEEPER_PAYLOAD_KEY")
        nonce, sealed = payload.data[:_NONCE_BYTES], payload.data[_NONCE_BYTES:]
        return Payload.FromString(self._cipher.decrypt(nonce, sealed, None))
