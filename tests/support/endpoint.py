"""A scripted model behind both providers' protocols, on loopback."""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

TOKENS = 120
HANG = object()


class Status(NamedTuple):
    code: int
    body: str = '{"error": {"message": "scripted"}}'
    retry_after: str = "0"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        endpoint = self.server
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        endpoint.requests.append(request)
        endpoint.headers.append({name.lower(): value for name, value in self.headers.items()})
        step = endpoint.steps.popleft() if endpoint.steps else endpoint.otherwise(request)
        if step is HANG:
            self.rfile.read(1)  # Until the client gives up.
            return
        if not isinstance(step, Status):
            step = Status(200, json.dumps(self._reply(step if isinstance(step, str) else json.dumps(step))))
        self.send_response(step.code)
        self.send_header("content-type", "application/json")
        self.send_header("retry-after", step.retry_after)
        self.end_headers()
        self.wfile.write(step.body.encode())

    def _reply(self, text):
        if self.path == "/v1/messages":
            usage = {"input_tokens": TOKENS - 20, "output_tokens": 20}
            return {"type": "message", "role": "assistant", "content": [{"type": "text", "text": text}], "usage": usage}
        usage = {"prompt_tokens": TOKENS - 20, "completion_tokens": 20}
        return {"choices": [{"index": 0, "message": {"role": "assistant", "content": text}}], "usage": usage}

    def log_message(self, *_):
        pass


class Endpoint(ThreadingHTTPServer):
    """A step is an answer as an object or as text, a `Status`, or `HANG`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def script(self, *steps, otherwise=lambda request: Status(400)):
        self.steps, self.otherwise, self.requests, self.headers = deque(steps), otherwise, [], []

    def settings(self, provider="openai", **more):
        url = self.url + "/v1" * (provider == "openai")
        values = {"provider": provider, "model": "scripted", "base_url": url, "daily_tokens": 10**7} | more
        return "[models]\n" + "".join(f"{name} = {json.dumps(value)}\n" for name, value in values.items())

    @property
    def sent(self):
        return json.dumps(self.requests)
