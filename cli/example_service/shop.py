"""A shop with one order, 1001, and a CRM that keeps what it is told."""

from typing import Any

from quart import Blueprint, Response, abort, request, url_for

Json = dict[str, Any]

_ORDER = 1001
_ITEMS = {
    "socks": ("Socks", 0.7, 3, "\N{SOCKS}"),
    "hat": ("Hat", 24.9, 1, "\N{WOMANS HAT}"),
    "coat": ("Coat", 129.95, 1, "\N{COAT}"),
}
_PICTURE = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 160 100">'
    '<rect width="160" height="100" fill="#e8e2d6"/>'
    '<text x="80" y="70" font-size="56" text-anchor="middle">{}</text></svg>'
)


def blueprint() -> Blueprint:
    routes = Blueprint("shop", __name__)
    kept: dict[str, list[Json]] = {"refunds": [], "crm": []}

    @routes.get("/orders/<int:number>")
    async def order(number: int) -> Json:
        if number != _ORDER:
            abort(404, "There is no such order.")
        items = [
            {"id": id, "name": name, "price": price, "count": count}
            | {"picture": url_for(".picture", id=id, _external=True)}
            for id, (name, price, count, _) in _ITEMS.items()
        ]
        return {"number": number, "currency": "EUR", "items": items}

    @routes.get("/pictures/<id>.svg")
    async def picture(id: str) -> Response:
        sign = _ITEMS[id][-1] if id in _ITEMS else abort(404, "There is no such picture.")
        return Response(_PICTURE.format(sign), content_type="image/svg+xml; charset=utf-8")

    @routes.post("/<any(refunds, crm):kind>")
    async def keep(kind: str) -> tuple[Json, int]:
        kept[kind].append(await request.get_json())
        return {"id": len(kept[kind])}, 201

    @routes.get("/<any(refunds, crm):kind>")
    async def listed(kind: str) -> list[Json]:
        return kept[kind]

    return routes
