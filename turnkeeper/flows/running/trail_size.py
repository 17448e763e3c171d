"""Keeping a run's record of its steps within a size."""

from collections.abc import Iterable
from itertools import accumulate, takewhile

from turnkeeper.flows.computing import expressions
from turnkeeper.flows.state import Passed, Run

# So that a loop's last pass costs no more than an early one.
_TRAIL_BYTES = 64_000


# Undone entries also hold what the slots do now.
_UNDONE_BYTES = _TRAIL_BYTES + expressions.MAX_SLOTS_BYTES


def bounded(run: Run) -> Run:
    """Only the oldest entries can go. With a gap, coming forward again would miss out steps."""
    kept = _how_many_fit(reversed(run.trail), _TRAIL_BYTES)
    dropped, trail = run.trail[: len(run.trail) - kept], run.trail[len(run.trail) - kept :]
    # Without its entry, an effect would be repeated. Any other step can be taken again.
    fitting = _how_many_fit(run.undone, _UNDONE_BYTES)
    effects = (
        passed for passed in run.undone[fitting:] if passed.locks is not None or passed.commitment
    )
    return run.but(
        trail=trail,
        undone=(*run.undone[:fitting], *effects),
        used=tuple(sorted({*run.used, *(name for p in dropped for name in p.locks or ())})),
        settled=tuple(sorted({*run.settled, *(p.asked for p in dropped if p.asked)})),
    )


def _how_many_fit(entries: Iterable[Passed], room: int) -> int:
    sizes = accumulate(len(passed.model_dump_json(exclude_defaults=True)) for passed in entries)
    return sum(1 for _ in takewhile(lambda size: size <= room, sizes))
