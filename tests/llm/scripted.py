"""A local server that says what a test tells it to, for the faults that no real one has on cue."""

import json
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop", **more):
    message = {"role": "assistant", "content": content, **more}
    return 200, {"choices": [{"index": 0, "message": message, "finish_reason": finish_reason}]}


def findings(*entities, relations=()):
    reply = {
        "entities": [{"words": words, "kind": kind} for kind, words in entities],
        "relations": [{"head": h, "kind": kind, "tail": t} for h, kind, t in relations],
    }
    return completion(json.dumps(reply))


def error(status, message="out of order", **more):
    return status, {"error": {"message": message, **more}}


def hang_up(text):
    return None


class ScriptedServer(ThreadingHTTPServer):
    """`script` maps the text of a request to a status and a body, or to None to hang up.

    `service` sees the whole request first, and may answer in its place.
    """

    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.models = ["scripted"]
        self.script = lambda text: findings()
        self.service = lambda request: None
        self.requests, self.headers, self.paths, self.texts = [], [], [], []

    def go_away(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def handle(self):
        """It is its own SOCKS5 proxy too, and forwards nothing."""
        if self.rfile.peek(1)[:1] == b"\x05":
            self.rfile.read(3)
            self.wfile.write(b"\x05\x00")
            self.server.paths.append("SOCKS")
            self.wfile.write(b"\x05\x00" + self.rfile.read(10)[2:])
        super().handle()

    def do_GET(self):
        self._send(200, {"data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) < length:  # some tests leave while a request is on its way
            return
        request = json.loads(body)
        text = request["messages"][-1]["content"].removeprefix("<text>\n").removesuffix("\n</text>")
        self.server.requests.append(request)
        self.server.texts.append(text)
        if answer := self.server.service(request) or self.server.script(text):
            self._send(*answer)

    def _send(self, status, body):
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        self.server.paths.append(self.path)
        payload = (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(ConnectionError):  # some tests leave before the answer
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(payload)))
            self.send_header("Retry-After", "0.001")
            self.send_header("Location", f"{self.server.url}/elsewhere")
            self.end_headers()
            self.wfile.write(payload)

    def log_message(self, *_):
        pass
