"""The vendors that there are, and fields that name one."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import GetPydanticSchema
from pydantic_core.core_schema import literal_schema

from turnkeeper.base.discovery import subclasses_in
from turnkeeper.models import vendors
from turnkeeper.models.vendors.base import Vendor

VENDORS = {kind.name: kind() for kind in subclasses_in(vendors, Vendor, naming="name")}  # type: ignore[type-abstract]


def _one_of(names: Iterable[str]) -> GetPydanticSchema:
    allowed = list(names)
    return GetPydanticSchema(lambda _type, _handler: literal_schema(allowed))


VendorName = Annotated[str, _one_of(VENDORS)]
EmbeddingVendorName = Annotated[str, _one_of(name for name in VENDORS if VENDORS[name].embeds)]


def require_url(vendor: str | None, url: str | None) -> None:
    if vendor and VENDORS[vendor].needs_url and not url:
        raise ValueError(f"has the vendor {vendor} but no url. Add the server's address")
