"""Stands between casekin and the real server, to cause faults or to pass for Elasticsearch."""

import json
import threading
import urllib.error
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.request import ProxyHandler, Request, build_opener


@dataclass
class Call:
    method: str
    path: str
    headers: dict
    lines: list  # of JSON
    upstream: str

    def forward(self):
        data = "".join(json.dumps(line) + "\n" for line in self.lines).encode() or None
        headers = {"content-type": "application/json"}
        request = Request(self.upstream + self.path, data, headers, method=self.method)
        try:
            with build_opener(ProxyHandler({})).open(request) as reply:
                return reply.status, json.load(reply)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        lines = [json.loads(line) for line in body.splitlines()]
        headers = {name.lower(): value for name, value in self.headers.items()}
        call = Call(self.command, self.path, headers, lines, self.server.upstream)
        self.server.calls.append(call)
        status, reply = self.server.script(call) or call.forward()
        data = json.dumps(reply).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        if self.server.names_product:
            self.send_header("x-elastic-product", "Elasticsearch")
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_DELETE = answer

    def log_message(self, *_):
        pass


@contextmanager
def proxy(upstream, tls=None):
    """Its `script` takes a call, and gives a status and a reply, or None to let it through."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.upstream, server.calls, server.script = upstream, [], lambda call: None
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.names_product = True
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
