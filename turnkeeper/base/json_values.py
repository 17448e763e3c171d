"""Free-form JSON that MongoDB, a browser and a workflow history can all hold unchanged."""

import json

# The largest integer that survives JSON in a browser.
MAX_INTEGER = 2**53 - 1
# The largest that MongoDB and CEL hold.
MAX_STORED_INTEGER = 2**63 - 1
# What one JSON slot holds.
MAX_RESULT_BYTES = 16_384


def size_of(value: object) -> int:
    return len(json.dumps(value, allow_nan=False, ensure_ascii=False).encode())


def check_json(value: object, *, max_bytes: int, max_depth: int, as_sent: bool = False) -> None:
    """Raises `ValueError`, worded to follow the value's name.

    `as_sent` is for another system's data, which no query looks into and no browser sends back.
    Its keys may begin with '$', and its integers have 64 bits.
    """
    _check(value, max_depth, max_depth, as_sent)
    if size_of(value) > max_bytes:
        raise ValueError(f"must be at most {max_bytes:,} bytes of JSON")


def _check(value: object, depth_left: int, max_depth: int, as_sent: bool) -> None:
    if isinstance(value, int) and abs(value) > (MAX_STORED_INTEGER if as_sent else MAX_INTEGER):
        raise ValueError("holds a number too large to keep exactly; send it as text")
    for key in value if isinstance(value, dict) else ():
        if not isinstance(key, str) or "\0" in key:
            raise ValueError("has a key that is not text or holds a NUL")
        if key.startswith("$") and not as_sent:
            raise ValueError("has a key that begins with '$'")
    if isinstance(value, dict | list):
        if not depth_left:
            raise ValueError(f"must be at most {max_depth} levels deep")
        for child in value.values() if isinstance(value, dict) else value:
            _check(child, depth_left - 1, max_depth, as_sent)
    elif not isinstance(value, str | int | float | None):
        raise ValueError(f"holds a {type(value).__name__}, which JSON does not have")
