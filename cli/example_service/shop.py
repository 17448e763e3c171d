"""A shop with one order, 1001, and a CRM that keeps what it is told."""

from typing import Any

from quart import Blueprint, Response, abort, request, url_for

Json = dict[str, Any]

_ORDER = 1001
_ITEMS = {
    "socks": ("Socks", 0.7, 3, "M72 18h24v44L74 84c-10 8-26-6-16-18l14-14z"),
    "hat": ("Hat", 24.9, 1, "M56 60c0-44 48-44 48 0l22 8c-10 14-82 14-92 0z"),
    "coat": (
        "Coat",
        129.95,
        1,
        "M68 14l12 10 12-10 18 8 12 44-12 3-7-25 3 44H54l3-44-7 25-12-3 12-44z",
    ),
}
_PICTURE = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 160 100">'
    '<rect width="160" height="100" fill="#e8e2d6"/>'
    '<path d="{}" fill="#0f766e"/></svg>'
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
        outline = _ITEMS[id][-1] if id in _ITEMS else abort(404, "There is no such picture.")
        return Response(_PICTURE.format(outline), content_type="image/svg+xml; charset=utf-8")

    @routes.post("/<any(refunds, crm):kind>")
    async def keep(kind: str) -> tuple[Json, int]:
        kept[kind].append(await request.get_json())
        return {"id": len(kept[kind])}, 201

    @routes.get("/<any(refunds, crm):kind>")
    async def listed(kind: str) -> list[Json]:
        return kept[kind]

    return routes
