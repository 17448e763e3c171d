from typing import Annotated, Literal

from pydantic import Field

from turnkeeper import File, ToolContext, tool

ALLOWANCES = {"domestic": 45, "europe": 70, "overseas": 95}


@tool(safe_to_repeat=True)
def daily_allowance(region: Literal["domestic", "europe", "overseas"]) -> dict:
    """What an employee may spend on meals in a day of travel."""
    return {"euros": ALLOWANCES[region]}


@tool(needs_approval=True)
def pay_advance(
    name: str, euros: Annotated[int, Field(gt=0, le=2000)], context: ToolContext
) -> File:
    """Issue a voucher for a cash advance. Someone in finance approves it first."""
    voucher = f"Voucher {context.idempotency_key[:8]}: {euros} euros to {name}\n"
    return File("voucher.txt", voucher.encode())
