"""Whether one variant really does better than the others."""

from collections.abc import Iterable
from math import erfc, hypot, sqrt
from statistics import NormalDist
from typing import Literal

from turnkeeper.analytics.figures import VariantCount, ratio
from turnkeeper.base.records import Wire
from turnkeeper.projects.experiments import Experiment, Goal

# Below this many expected successes or failures, the normal approximation does not hold.
_LEAST_EXPECTED = 5


class Arm(Wire):
    label: str
    sessions: int
    successes: int
    rate: float | None
    interval: tuple[float, float] | None
    """Wilson's."""


class Comparison(Wire):
    label: str
    against: str
    difference: float
    interval: tuple[float, float]
    """Newcombe's, for the difference."""
    z: float
    p_value: float
    """Two-sided, and not corrected for other comparisons."""


class Significance(Wire):
    """How an experiment stands."""

    key: str
    metric: Goal
    confidence: float
    status: Literal["not_enough_data", "no_winner", "winner"]
    detail: str
    winner: str | None = None
    variants: list[Arm]
    comparisons: list[Comparison]
    """Each variant against the first."""


def arms_of(experiment: Experiment, metric: Goal, counts: Iterable[VariantCount]) -> list[Arm]:
    """A session counts once its result is known."""
    tally = {label: [0, 0] for label in experiment.variants}
    for count in (count for count in counts if count.label in tally):
        if metric == "goal_achievement":
            known, success = (
                count.goal_achieved in ("YES", "PARTIAL", "NO"),
                count.goal_achieved == "YES",
            )
        else:
            known = count.closed or count.outcome is not None
            success = count.outcome is not None and count.outcome in (
                experiment.outcomes or [count.outcome]
            )
        tally[count.label][0] += count.sessions * known
        tally[count.label][1] += count.sessions * success
    z = NormalDist().inv_cdf((1 + experiment.confidence) / 2)
    return [
        Arm(
            label=label,
            sessions=n,
            successes=k,
            rate=ratio(k, n),
            interval=_wilson(k, n, z) if n else None,
        )
        for label, (n, k) in tally.items()
    ]


def compare(a: Arm, b: Arm) -> Comparison:
    """The pooled two-proportion z-test. Both arms must have sessions."""
    assert a.interval and b.interval  # noqa: PT018 - narrows the types
    p, q, pooled = a.successes / a.sessions, b.successes / b.sessions, _pooled(a, b)
    error = sqrt(pooled * (1 - pooled) * (1 / a.sessions + 1 / b.sessions))
    z = (p - q) / error if error else 0
    below, above = (
        hypot(p - a.interval[0], b.interval[1] - q),
        hypot(a.interval[1] - p, q - b.interval[0]),
    )
    return Comparison(
        label=a.label,
        against=b.label,
        difference=p - q,
        interval=(p - q - below, p - q + above),
        z=z,
        p_value=erfc(abs(z) / sqrt(2)),
    )


def judge(key: str, experiment: Experiment, metric: Goal, arms: list[Arm]) -> Significance:
    comparisons = [compare(arm, arms[0]) for arm in arms[1:] if arm.sessions and arms[0].sessions]
    best, *others = sorted(arms, key=lambda arm: -(arm.rate or 0))
    fewest = min(arms, key=lambda arm: arm.sessions)
    # Any pair might have been the one that stood out, so the risk is shared among all pairs.
    risk = (1 - experiment.confidence) / (len(arms) * (len(arms) - 1) / 2)
    status: Literal["not_enough_data", "no_winner", "winner"] = "not_enough_data"
    if fewest.sessions < (least := experiment.min_sessions):
        detail = f"Not enough data: {fewest.label} has {fewest.sessions} of {least} sessions."
    elif any(_expected(best, other) < _LEAST_EXPECTED for other in others):
        detail = "Not enough data: there are too few successes, or too few failures, to compare."
    elif all(compare(best, other).p_value < risk for other in others):
        status, detail = "winner", f"{best.label} does better than every other variant."
    else:
        status, detail = "no_winner", "The differences could be chance."
    return Significance(
        key=key,
        metric=metric,
        confidence=experiment.confidence,
        status=status,
        detail=detail,
        winner=best.label if status == "winner" else None,
        variants=arms,
        comparisons=comparisons,
    )


def _pooled(a: Arm, b: Arm) -> float:
    return (a.successes + b.successes) / (a.sessions + b.sessions)


def _expected(a: Arm, b: Arm) -> float:
    return min(a.sessions, b.sessions) * min(_pooled(a, b), 1 - _pooled(a, b))


def _wilson(successes: int, sessions: int, z: float) -> tuple[float, float]:
    centre = (successes + z * z / 2) / (sessions + z * z)
    spread = (
        z * sqrt(successes * (sessions - successes) / sessions + z * z / 4) / (sessions + z * z)
    )
    return max(centre - spread, 0), min(centre + spread, 1)
