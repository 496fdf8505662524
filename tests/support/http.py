"""A caller of the HTTP front."""

import json
from http.client import HTTPConnection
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
