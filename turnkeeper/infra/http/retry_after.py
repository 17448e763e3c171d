"""How long an HTTP response asks us to wait."""

import math
from collections.abc import Mapping
from datetime import UTC, datetime

from werkzeug.http import parse_date


def pause_asked_for(headers: Mapping[str, str]) -> float | None:
    if (milliseconds := _number(headers.get("retry-after-ms"))) is not None:
        return milliseconds / 1000
    if (seconds := _number(headers.get("retry-after"))) is not None:
        return seconds
    if date := parse_date(headers.get("retry-after")):
        return max((date - datetime.now(UTC)).total_seconds(), 0)
    return None


def _number(text: str | None) -> float | None:
    try:
        number = float(text or "")
    except ValueError:
        return None
    return max(number, 0) if math.isfinite(number) else None
