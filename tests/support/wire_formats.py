"""What each vendor's streaming API sends: (before the first token, one token, after the last)."""

import json


def _json(value):
    # Raw UTF-8, as providers send it. Half of a surrogate pair can only travel as an escape.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")


def _sse(value, name=None):
    return (f"event: {name}\n".encode() if name else b"") + b"data: " + _json(value) + b"\n\n"


class OpenAI:
    content_type = "text/event-stream"

    def prompt(self, body):
        return [(m["role"].replace("developer", "system"), m["content"]) for m in body["messages"]]

    def key(self, headers):
        return headers.get("Authorization", "").removeprefix("Bearer ")

    def error(self, status, message):
        return {"error": {"message": message, "type": "error", "code": None}}

    def start(self, usage):
        return self._chunk({"role": "assistant", "content": ""})

    def token(self, text):
        return self._chunk({"content": text})

    def end(self, usage, cut_by_length):
        last = self._chunk({}, "length" if cut_by_length else "stop")
        if usage:
            counts = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
            last += _sse(
                {"id": "c", "choices": [], "usage": {**counts, "total_tokens": sum(usage)}}
            )
        return last + b"data: [DONE]\n\n"

    def _chunk(self, delta, finish=None):
        choice = {"index": 0, "delta": delta, "finish_reason": finish}
        return _sse(
            {"id": "c", "object": "chat.completion.chunk", "model": "m", "choices": [choice]}
        )


class Anthropic:
    content_type = "text/event-stream"

    def prompt(self, body):
        def text(content):
            return content if isinstance(content, str) else "".join(b["text"] for b in content)

        system = [("system", text(body["system"]))] if body.get("system") else []
        return system + [(m["role"], text(m["content"])) for m in body["messages"]]

    def key(self, headers):
        return headers.get("x-api-key") or OpenAI().key(headers)

    def error(self, status, message):
        return {"type": "error", "error": {"type": "api_error", "message": message}}

    def start(self, usage):
        message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": []}
        counts = {"input_tokens": usage[0] if usage else 0, "output_tokens": 0}
        return self._event("message_start", message={**message, "usage": counts}) + self._event(
            "content_block_start", index=0, content_block={"type": "text", "text": ""}
        )

    def token(self, text):
        return self._event(
            "content_block_delta", index=0, delta={"type": "text_delta", "text": text}
        )

    def end(self, usage, cut_by_length):
        delta = {
            "stop_reason": "max_tokens" if cut_by_length else "end_turn",
            "stop_sequence": None,
        }
        counts = dict(zip(("input_tokens", "output_tokens"), usage or (0, 0), strict=True))
        return (
            self._event("content_block_stop", index=0)
            + self._event("message_delta", delta=delta, usage=counts)
            + self._event("message_stop")
        )

    def _event(self, name, **fields):
        return _sse({"type": name, **fields}, name)


class Gemini:
    content_type = "text/event-stream"

    def prompt(self, body):
        def text(content):
            return "".join(part["text"] for part in content["parts"])

        system = (
            [("system", text(body["systemInstruction"]))] if "systemInstruction" in body else []
        )
        return system + [
            (c["role"].replace("model", "assistant"), text(c)) for c in body["contents"]
        ]

    def key(self, headers):
        return headers.get("x-goog-api-key")

    def error(self, status, message):
        return {"error": {"code": status, "message": message, "status": "FAILED"}}

    def start(self, usage):
        return b""

    def token(self, text):
        return _sse({"candidates": [self._candidate(text)]})

    def end(self, usage, cut_by_length):
        finish = {"finishReason": "MAX_TOKENS" if cut_by_length else "STOP"}
        last = {"candidates": [self._candidate("") | finish]}
        if usage:
            counts = {"promptTokenCount": usage[0], "candidatesTokenCount": usage[1]}
            last["usageMetadata"] = {**counts, "totalTokenCount": sum(usage)}
        return _sse(last)

    def _candidate(self, text):
        return {"content": {"role": "model", "parts": [{"text": text}]}, "index": 0}


class Ollama(OpenAI):
    content_type = "application/x-ndjson"

    def error(self, status, message):
        return {"error": message}

    def start(self, usage):
        return b""

    def token(self, text):
        return self._line(text, done=False)

    def end(self, usage, cut_by_length):
        counts = {"prompt_eval_count": usage[0], "eval_count": usage[1]} if usage else {}
        return self._line(
            "", done=True, done_reason="length" if cut_by_length else "stop", **counts
        )

    def _line(self, text, **fields):
        message = {"role": "assistant", "content": text}
        return _json({"model": "m", "message": message, **fields}) + b"\n"


def format_for(path):
    if path.endswith("/chat/completions"):
        return OpenAI()
    if "/v1/messages" in path:
        return Anthropic()
    if ":streamGenerateContent" in path:
        return Gemini()
    assert path.endswith("/api/chat"), f"No provider has the route {path}"
    return Ollama()
