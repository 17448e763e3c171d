from typing import Literal

from turnkeeper import tool

SEAT_PRICES = {"Solo": 9, "Team": 12, "Enterprise": 20}


@tool(safe_to_repeat=True)
def quote(plan: Literal["Solo", "Team", "Enterprise"], seats: int) -> float:
    """The monthly price in dollars."""
    discount = 0.15 if seats >= 50 else 0
    return round(SEAT_PRICES[plan] * seats * (1 - discount), 2)
