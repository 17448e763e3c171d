"""Cron expressions, as Spring reads them and as Temporal needs them."""

import re

_NAMES = {3: "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC", 4: "SUN MON TUE WED THU FRI SAT"}
_RANGES = ((0, 59), (0, 23), (1, 31), (1, 12), (0, 7))
_MACROS = ("@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually")


def for_temporal(expression: str) -> str:
    """Six fields begin with seconds. Temporal would read them as ending with a year."""
    if expression in _MACROS:
        return expression
    fields = expression.upper().replace("?", "*").split()
    if len(fields) not in (5, 6):
        raise ValueError("needs six fields, from seconds to weekdays. Write it like 0 */5 * * * *")
    second, *rest = fields if len(fields) == 6 else ["0", *fields]
    _check(second, (0, 59), "")
    for index, field in enumerate(rest):
        _check(field, _RANGES[index], _NAMES.get(index, ""))
    return " ".join((second, *rest, "*"))


def _check(field: str, bounds: tuple[int, int], names: str) -> None:
    known = {str(n): n for n in range(bounds[0], bounds[1] + 1)}
    known |= {name: bounds[0] + index for index, name in enumerate(names.split())}
    for part in field.split(","):
        found = re.fullmatch(r"(?:\*|0?(\w+)(?:-0?(\w+))?)(?:/[1-9]\d?)?", part, re.ASCII)
        ends = [known.get(end) for end in found.groups() if end] if found else [None]
        if None in ends or ends != sorted(
            filter(lambda end: end is not None, ends), key=lambda end: end or 0
        ):
            raise ValueError(
                f"has {part!r}, which does not fit its field. L, W and # are not supported"
            )
