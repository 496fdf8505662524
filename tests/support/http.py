"""A caller of the HTTP front."""

import json
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import urlsplit


class Caller:
    def __init__(self, url, token=""):
        self.url, self.token = url, token

    def send(self, path, body=None, method="POST", **headers):
        """Returns the status and the JSON of the answer."""
        connection = HTTPConnection(urlsplit(self.url).netloc, timeout=60)
        sent = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
        sent |= {"Authorization": f"Bearer {self.token}"} if self.token else {}
        try:
            connection.request(
                method, path, body if isinstance(body, bytes) else json.dumps(body or {}), sent | headers
            )
            answer = connection.getresponse()
            return answer.status, json.loads(answer.read() or "null")
        finally:
            connection.close()

    def call(self, operation, /, **arguments):
        status, answer = self.send(f"/api/{operation}", arguments)
        assert status == 200, answer
        return answer

    def mcp(self, method, query="", /, **params):
        status, answer = self.send(f"/mcp{query}", {"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
        assert status == 200, answer
        return answer["result"]


@contextmanager
def with_token(url, token):
    """The address of a proxy that adds the token and changes nothing else, for clients that cannot send a header."""

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
                connection.request(self.command, self.path, body, {**self.headers, "Authorization": f"Bearer {token}"})
                answer = connection.getresponse()
                self.send_response_only(answer.status)
                for name, value in answer.getheaders():
                    if name.lower() != "transfer-encoding":
                        self.send_header(name, value)
                self.end_headers()
                while chunk := answer.read1():
                    self.wfile.write(chunk)

        do_GET = do_POST = do_DELETE = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as server:
        Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
