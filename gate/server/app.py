"""The web application: the page, the raters' routes and the gate's."""

from importlib.resources import files

from flask import Flask, Response
from werkzeug.exceptions import HTTPException

from gate.backends.web.database import Database
from gate.backends.web.queue import Queue, UnknownRound
from gate.errors import BackendError
from gate.page import build_page
from gate.server.gate_routes import gate_routes
from gate.server.rater_routes import Presence, rater_routes

_HEADERS = {
    "Cache-Control": "no-store",
    # The page states the rest of its policy itself; this part works only as a header.
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
Refusal = tuple[dict[str, str], int]


def create_app(database: Database, token: str | None, presence: Presence) -> Flask:
    app = Flask(__name__, static_folder=None)
    app.register_blueprint(gate_routes(Queue(database), token))
    app.register_blueprint(rater_routes(database, presence))
    transport = (files("gate.server") / "transport.js").read_text(encoding="utf-8")
    page = build_page(None, None, transport, connects=True)

    @app.get("/")
    def show_page() -> str:
        return page

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> Refusal:
        return {"error": error.description or error.name}, error.code or 500

    @app.errorhandler(BackendError)
    def report_fault(error: BackendError) -> Refusal:
        if isinstance(error, UnknownRound):
            return {"error": str(error)}, 404
        app.logger.error("%s", error)
        return {"error": "the server cannot use its database; see its log"}, 503

    return app
