"""Prices from Yahoo Finance."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal
from urllib.parse import quote

from pydantic import Field

from turnkeeper.base.errors import ToolError
from turnkeeper.infra.http.json_services import get_json
from turnkeeper.tools.interface import tool
from turnkeeper.tools.native.context import NativeContext

Period = Literal["1d", "5d", "1mo", "3mo", "6mo", "1y", "2y", "5y", "10y", "ytd", "max"]

# Coarser for longer periods, to keep a history to about a hundred rows.
_INTERVALS = {"1y": "1wk", "2y": "1wk", "ytd": "1wk", "5y": "1mo", "10y": "1mo", "max": "3mo"}
_COLUMNS = ("open", "high", "low", "close", "volume")


@tool(safe_to_repeat=True)
async def get_stock_quote(
    context: NativeContext,
    symbol: Annotated[str, Field(pattern=r"^[A-Za-z0-9^][A-Za-z0-9.^=&-]{0,19}$")],
    period: Period = "5d",
) -> dict[str, Any]:
    """The latest price of a stock, index or currency pair by its ticker symbol, and its history."""
    path = f"/v8/finance/chart/{quote(symbol.upper(), safe='')}"
    interval = _INTERVALS.get(period, "1d")
    url = context.settings.finance_url
    body = await get_json("Yahoo Finance", url, path, range=period, interval=interval)
    chart = body.get("chart") or {}
    if not chart.get("result"):
        cause = (chart.get("error") or {}).get("description", "No data was found")
        raise ToolError(f"{symbol}: {cause}. search_ticker finds a company's symbol.")
    result, meta = chart["result"][0], chart["result"][0]["meta"]
    return {
        "symbol": meta.get("symbol"),
        "name": meta.get("longName") or meta.get("shortName"),
        "currency": meta.get("currency"),
        "exchange": meta.get("fullExchangeName") or meta.get("exchangeName"),
        "price": meta.get("regularMarketPrice"),
        "interval": interval,
        "columns": ["date", *_COLUMNS],
        "history": _history(result),
    }


@tool(safe_to_repeat=True)
async def search_ticker(
    context: NativeContext, query: Annotated[str, Field(min_length=1, max_length=200)]
) -> list[dict[str, Any]]:
    """Find ticker symbols by a company's or fund's name."""
    url = context.settings.finance_url
    body = await get_json("Yahoo Finance", url, "/v1/finance/search", q=query, newsCount=0)
    return [
        {
            "symbol": found["symbol"],
            "name": found.get("longname") or found.get("shortname"),
            "exchange": found.get("exchDisp") or found.get("exchange"),
            "type": found.get("quoteType"),
        }
        for found in body.get("quotes", [])[:10]
        if "symbol" in found
    ]


def _history(result: dict[str, Any]) -> list[list[Any]]:
    prices = (result.get("indicators", {}).get("quote") or [{}])[0]
    times = result.get("timestamp") or []
    columns = [prices.get(column) or [None] * len(times) for column in _COLUMNS]
    # The day at the exchange, which in UTC may be the one before.
    offset = result["meta"].get("gmtoffset", 0)
    return [
        [f"{datetime.fromtimestamp(at + offset, UTC):%Y-%m-%d}", *(v and round(v, 4) for v in row)]
        for at, *row in zip(times, *columns, strict=False)
        if any(row)
    ]
