"""Both services in one application."""

from quart import Quart
from werkzeug.exceptions import HTTPException

from cli.example_service import clinic, shop


def create_app() -> Quart:
    app = Quart(__name__, static_folder=None)
    app.register_blueprint(clinic.blueprint(), url_prefix="/clinic")
    app.register_blueprint(shop.blueprint(), url_prefix="/shop")

    @app.errorhandler(HTTPException)
    async def refuse(error: HTTPException) -> tuple[dict[str, str | None], int]:
        return {"error": error.description}, error.code or 500

    return app
