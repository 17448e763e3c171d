"""The addresses in a sitemap."""

import zlib
from typing import NamedTuple

from turnkeeper.base.settings import MEGABYTE

# The protocol's own limits.
MAX_ADDRESSES = 50_000
MAX_BYTES = 50 * MEGABYTE


class Sitemap(NamedTuple):
    of_sitemaps: bool
    addresses: list[str]


def parse(content: bytes) -> Sitemap | None:
    """None for anything else."""
    from lxml import etree

    try:
        if content.startswith(b"\x1f\x8b"):
            content = zlib.decompressobj(31).decompress(content, MAX_BYTES)
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        root = etree.fromstring(content.lstrip(), parser)
    except (zlib.error, etree.XMLSyntaxError):
        return None
    if (kind := etree.QName(root).localname) not in ("urlset", "sitemapindex"):
        return None
    listed = ((place.text or "").strip() for place in root.iterfind("*/{*}loc"))
    addresses = [url for url in dict.fromkeys(listed) if 0 < len(url) <= 1000]
    return Sitemap(kind == "sitemapindex", addresses)
