"""A loopback server that answers from a script. Import the `stub` fixture."""

import json
import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@dataclass
class Reply:
    status: int = 200
    body: object = field(default_factory=dict)
    headers: dict = field(default_factory=dict)


HANG_UP = Reply(0)
STALL = Reply(1)


def html(status):
    return Reply(status, "<html><h1>Oops</h1></html>", {"Content-Type": "text/html"})


class Stub(ThreadingHTTPServer):
    """Gives each reply in turn, and then the last one for ever."""

    def __init__(self, replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.seen, self.ending = list(replies), [], threading.Event()
        self.was_reached = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        stub = self.server
        stub.seen.append((self.command, self.path, self.headers.get("Authorization")))
        stub.was_reached.set()
        reply = stub.replies[min(len(stub.seen), len(stub.replies)) - 1]
        if reply is STALL:
            stub.ending.wait()
        elif reply is not HANG_UP:
            body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
            self.send_response(reply.status)
            for name, value in ({"Content-Length": len(body)} | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *args):
        pass


@pytest.fixture
def stub(monkeypatch):
    monkeypatch.setattr("gate.http.BACKOFF_SECONDS", 0)
    started = []

    def start(*replies):
        started.append(Stub(replies))
        return started[-1]

    yield start
    for server in started:
        server.ending.set()
        server.shutdown()
        server.server_close()


@pytest.fixture
def dead_url(monkeypatch):
    """A port that is ours and refuses connections."""
    monkeypatch.setattr("gate.http.BACKOFF_SECONDS", 0)
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"
