"""Run one agent against a scripted model, inside a network namespace that has loopback and nothing else.

Reads {argv, env, cwd, steps} on stdin, where "{url}" stands for the model's address, and prints what happened.
A step is {"text": ...} or {"tool": ..., "input": ...}, with an optional "tokens" that can force a compaction.
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_SET_INTERFACE_FLAGS, _UP = 0x8914, 0x1
DONE = {"text": "done"}


def anthropic_events(step, number):
    usage = {"input_tokens": step.get("tokens", 100), "output_tokens": 1}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "model": "scripted", "content": []}
    if "tool" in step:
        block = {"type": "tool_use", "id": f"call_{number}", "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}
    return [
        {"type": "message_start", "message": message | {"usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {
            "type": "message_delta",
            "delta": {"stop_reason": "tool_use" if "tool" in step else "end_turn"},
            "usage": usage,
        },
        {"type": "message_stop"},
    ]


def responses_events(step, number):
    if "tool" not in step:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step["text"]}]}
    elif isinstance(step["input"], str):
        item = {"type": "custom_tool_call", "input": step["input"]}
    else:
        item = {"type": "function_call", "arguments": json.dumps(step["input"])}
    if "tool" in step:
        item |= {"call_id": f"call_{number}", "name": step["tool"]}
    if "namespace" in step:
        item["namespace"] = step["namespace"]
    tokens = step.get("tokens", 100)
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]


class Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_POST(self):
        arrived = time.perf_counter()
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        path, requests = self.path.partition("?")[0], self.server.requests
        if path.endswith("count_tokens"):
            return self.answer('{"input_tokens": 100}', "application/json")
        number, step = len(requests), DONE
        if request.get("tools"):  # One with no tools is a side job, such as naming the conversation.
            requests.append(request)
            step = self.server.steps[number] if number < len(self.server.steps) else DONE
        events = (anthropic_events if path.endswith("/messages") else responses_events)(step, number)
        stream = "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)
        if request.get("tools"):
            self.server.times.append((arrived, time.perf_counter()))
        return self.answer(stream, "text/event-stream")

    def answer(self, text, content_type):
        self.send_response(200)
        self.send_header("content-type", content_type)
        self.send_header("content-length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


def main(handler=Handler):
    plan = sys.stdin.read()
    with socket.socket() as sock:
        fcntl.ioctl(sock, _SET_INTERFACE_FLAGS, struct.pack("16sH14x", b"lo", _UP))
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    plan = json.loads(plan.replace("{url}", f"http://127.0.0.1:{server.server_port}"))
    server.steps, server.requests, server.times = plan["steps"], [], []
    threading.Thread(target=server.serve_forever, daemon=True).start()
    done = subprocess.run(
        plan["argv"], cwd=plan["cwd"], env=plan["env"], input="", capture_output=True, text=True, timeout=180
    )
    outcome = {"code": done.returncode, "output": done.stdout + done.stderr}
    json.dump(outcome | {"requests": server.requests, "times": server.times}, sys.stdout)


if __name__ == "__main__":
    main()
