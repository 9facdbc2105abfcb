"""What a gate may do with the server's token. It cannot rate, and cannot make a link."""

from secrets import compare_digest

from flask import Blueprint, Response
from werkzeug.exceptions import BadRequest, Forbidden, Unauthorized

from gate.backends.web.messages import Asks, Cards, Message, Opening
from gate.backends.web.queue import Queue
from gate.config.web import TOKEN_VARIABLE
from gate.server.bodies import bearer, body

MAX_BODY_BYTES = 64 << 20


def gate_routes(queue: Queue, token: str | None) -> Blueprint:
    routes = Blueprint("gate", __name__, url_prefix="/gate/v1/rounds/<round>")

    @routes.before_request
    def require_the_token() -> None:
        if not token:
            raise Forbidden(f"the server was started without {TOKEN_VARIABLE}")
        if not compare_digest(bearer().encode(), token.encode()):
            raise Unauthorized("the server has a different one")

    @routes.put("/brief")
    def open(round: str) -> Response:
        opening = body(Opening, MAX_BODY_BYTES)
        if opening.brief.round != round:
            raise BadRequest("the brief is another round's")
        return _reply(queue.open(opening))

    @routes.get("/revision")
    def revision(round: str) -> Response:
        return _reply(queue.revision(round))

    @routes.get("/ratings")
    def read(round: str) -> Response:
        return _reply(queue.read(round))

    @routes.put("/cards")
    def add_cards(round: str) -> Response:
        queue.add_cards(round, body(Cards, MAX_BODY_BYTES))
        return _reply(Message())

    @routes.put("/tasks")
    def ensure(round: str) -> Response:
        return _reply(queue.ensure(round, body(Asks, MAX_BODY_BYTES)))

    @routes.put("/closed")
    def close(round: str) -> Response:
        queue.close(round)
        return _reply(Message())

    return routes


def _reply(message: Message) -> Response:
    return Response(message.model_dump_json(), mimetype="application/json")
