"""What each vendor's streaming API sends: (before the first token, one token, after the last).

`prompt` gives a request as (role, text) pairs. The roles include "call", "tool" and "image".
"""

import json
from zlib import crc32

SIGNATURE = "c2lnbmVkIHRob3VnaHQ="


def _json(value):
    # Raw UTF-8, as providers send it. Half of a surrogate pair can only travel as an escape.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")


def _sse(value, name=None):
    return (f"event: {name}\n".encode() if name else b"") + b"data: " + _json(value) + b"\n\n"


def _with_arguments(line, arguments):
    before, _, after = line.partition(b'"ARGUMENTS"')
    return before + arguments.encode() + after * arguments.endswith("}")


class OpenAI:
    content_type = "text/event-stream"

    def __init__(self):
        self.calls = 0

    def prompt(self, body):
        return [pair for message in body["messages"] for pair in self._pairs(message)]

    def _pairs(self, message):
        role, content = message["role"].replace("developer", "system"), message.get("content")
        blocks = content if isinstance(content, list) else [{"text": content}] * bool(content)
        for block in blocks:
            yield (role, block["text"]) if "text" in block else ("image", block["image_url"]["url"])
        yield from (("image", image) for image in message.get("images") or ())
        yield from (("call", call["function"]["name"]) for call in message.get("tool_calls") or ())

    def tools(self, body):
        return {t["function"]["name"]: t["function"] for t in body.get("tools") or ()}

    def call(self, id, name, arguments):
        index, half, self.calls = self.calls, len(arguments) // 2, self.calls + 1
        opening = {"id": id, "type": "function", "function": {"name": name, "arguments": ""}}
        pieces = [{"function": {"arguments": a}} for a in (arguments[:half], arguments[half:])]
        return b"".join(
            self._chunk({"tool_calls": [{"index": index, **p}]}) for p in (opening, *pieces)
        )

    def key(self, headers):
        return headers.get("Authorization", "").removeprefix("Bearer ")

    def error(self, status, message):
        return {"error": {"message": message, "type": "error", "code": None}}

    def start(self, usage):
        return self._chunk({"role": "assistant", "content": ""})

    def token(self, text):
        return self._chunk({"content": text})

    def end(self, usage, cut_by_length):
        last = self._chunk(
            {}, "length" if cut_by_length else "tool_calls" if self.calls else "stop"
        )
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

    def __init__(self):
        self.calls = 0

    def prompt(self, body):
        system = [{"role": "system", "content": body["system"]}] if body.get("system") else []
        return [
            pair for m in system + body["messages"] for pair in self._pairs(m["role"], m["content"])
        ]

    def _pairs(self, role, content):
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == "tool_result":
                yield from self._pairs("tool", block["content"])
            elif block["type"] == "text":
                assert block["text"], "Anthropic refuses an empty text block"
                yield role, block["text"]
            else:
                yield (
                    ("call", block["name"])
                    if "name" in block
                    else ("image", block["source"]["data"])
                )

    def tools(self, body):
        return {t["name"]: {**t, "parameters": t["input_schema"]} for t in body.get("tools", ())}

    def call(self, id, name, arguments):
        self.calls += 1
        block, half = {"type": "tool_use", "id": id, "name": name, "input": {}}, len(arguments) // 2
        deltas = (
            {"type": "input_json_delta", "partial_json": a}
            for a in (arguments[:half], arguments[half:])
        )
        return (
            self._event("content_block_stop", index=self.calls - 1)
            + self._event("content_block_start", index=self.calls, content_block=block)
            + b"".join(
                self._event("content_block_delta", index=self.calls, delta=d) for d in deltas
            )
        )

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
            "stop_reason": "max_tokens"
            if cut_by_length
            else "tool_use"
            if self.calls
            else "end_turn",
            "stop_sequence": None,
        }
        counts = dict(zip(("input_tokens", "output_tokens"), usage or (0, 0), strict=True))
        return (
            self._event("content_block_stop", index=self.calls)
            + self._event("message_delta", delta=delta, usage=counts)
            + self._event("message_stop")
        )

    def _event(self, name, **fields):
        return _sse({"type": name, **fields}, name)


class Gemini:
    content_type = "text/event-stream"

    def prompt(self, body):
        system = (
            [body["systemInstruction"] | {"role": "system"}] if "systemInstruction" in body else []
        )
        return [
            self._pair(c["role"], part) for c in system + body["contents"] for part in c["parts"]
        ]

    def _pair(self, role, part):
        if "functionCall" in part:
            return "call", part["functionCall"]["name"]
        if "functionResponse" in part:
            response = part["functionResponse"]["response"]
            return "tool", str(response["output"]) if "output" in response else json.dumps(response)
        if "inlineData" in part:
            return "image", part["inlineData"]["data"]
        return role.replace("model", "assistant"), part["text"]

    def tools(self, body):
        return {
            f["name"]: f for tool in body.get("tools", ()) for f in tool["functionDeclarations"]
        }

    def call(self, id, name, arguments):
        """Whole, as Gemini sends it; a fragment can only be a line that breaks off."""
        part = {"functionCall": {"name": name, "args": "ARGUMENTS"}, "thoughtSignature": SIGNATURE}
        line = _sse({"candidates": [{"content": {"role": "model", "parts": [part]}, "index": 0}]})
        return _with_arguments(line, arguments)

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

    def call(self, id, name, arguments):
        calls = [{"function": {"name": name, "arguments": "ARGUMENTS"}}]
        return _with_arguments(self._line("", {"tool_calls": calls}, done=False), arguments)

    def _line(self, text, more=(), **fields):
        message = {"role": "assistant", "content": text, **dict(more)}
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


def embeddings_for(path, request):
    """The texts, and a response that counts their words."""
    if "requests" in request:
        texts = [one["content"]["parts"][0]["text"] for one in request["requests"]]
    else:
        texts = [request["input"]] if isinstance(request["input"], str) else request["input"]
    places = [[crc32(word.encode()) % 64 for word in text.split()] for text in texts]
    vectors = [[float(own.count(place)) for place in range(64)] for own in places]
    if path.endswith("/v1/embeddings"):
        data = [{"object": "embedding", "index": n, "embedding": v} for n, v in enumerate(vectors)]
        return texts, {"object": "list", "data": data}
    return texts, {
        "embeddings": [{"values": v} for v in vectors] if "requests" in request else vectors
    }
