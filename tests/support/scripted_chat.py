"""The scripted model in two more protocols: OpenAI's chat completions, and Gemini's."""

import json
import time

from tests.support import scripted_model

SIDE_JOB = {"text": "A summary."}


def chat_chunk(step, number, streamed):
    message = {"role": "assistant", "content": step.get("text")}
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
        message["tool_calls"] = [{"index": 0, "id": f"call_{number}", "type": "function", "function": function}]
    tokens = step.get("tokens", 100)
    choice = {"index": 0, "delta" if streamed else "message": message}
    choice["finish_reason"] = "tool_calls" if "tool" in step else "stop"
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    return {"id": f"chat_{number}", "created": 1, "model": "scripted", "choices": [choice], "usage": usage}


def gemini_chunk(step, number):
    call = {"id": f"call_{number}", "name": step.get("tool"), "args": step.get("input")}
    content = {"role": "model", "parts": [{"functionCall": call} if "tool" in step else {"text": step["text"]}]}
    usage = {"promptTokenCount": step.get("tokens", 100), "candidatesTokenCount": 1}
    return {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}


class Handler(scripted_model.Handler):
    def do_GET(self):
        self.answer('{"data": [{"id": "scripted", "object": "model"}]}', "application/json")

    def do_POST(self):
        arrived = time.perf_counter()
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        is_gemini, requests = "/models/" in self.path, self.server.requests
        streamed = request.get("stream") or "stream" in self.path
        number, step = len(requests), SIDE_JOB
        may_call = request.get("tool_choice") != "none"  # Copilot lists its tools even when it asks for a summary
        if may_call and any(request.get("tools") or ()):
            requests.append(request)
            self.server.times.append((arrived, time.perf_counter()))
            step = self.server.steps[number] if number < len(self.server.steps) else scripted_model.DONE
        chunk = json.dumps(gemini_chunk(step, number) if is_gemini else chat_chunk(step, number, streamed))
        if not streamed:
            return self.answer(chunk, "application/json")
        return self.answer(f"data: {chunk}\n\n" + ("" if is_gemini else "data: [DONE]\n\n"), "text/event-stream")


if __name__ == "__main__":
    scripted_model.main(Handler)
