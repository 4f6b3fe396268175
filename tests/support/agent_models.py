"""A loopback stand-in for the four streaming APIs that the agents' CLIs call. It plays a script."""

import json
import threading
from collections import defaultdict
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_CLI_BY_PATH = {
    "/v1/messages": "claude",
    "/v1/responses": "codex",
    ":streamGenerateContent": "gemini",
    "/v1/chat/completions": "opencode",
}
HANG = object()


@dataclass
class Call:
    """The model calls a tool. Codex's free-form tools take a string as `arguments`."""

    name: str
    arguments: dict | str


@dataclass
class Refusal:
    status: int
    message: str = "refused"
    headers: dict = field(default_factory=dict)
    error: dict = field(default_factory=dict)


@dataclass
class Altered:
    """The events of `reply`, as `change` leaves their list."""

    reply: object
    change: object


@dataclass
class Request:
    cli: str
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Every string that was sent."""
        return "\n".join(_strings(self.body))

    @property
    def tools(self):
        holders = [self.body, *self.body.get("input", ())]  # Codex lists them among its input
        listed = [tool for holder in holders for tool in holder.get("tools") or ()]
        for group in ("functionDeclarations", "tools"):
            listed = [each for tool in listed for each in tool.get(group, [tool])]
        return [tool.get("function", tool).get("name", tool.get("type")) for tool in listed if tool]


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _claude(reply, number):
    if isinstance(reply, Call):
        block = {"type": "tool_use", "id": f"toolu_{number}", "name": reply.name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}
    message = {"id": f"msg_{number}", "type": "message", "role": "assistant", "content": []}
    message |= {"model": "claude-sonnet-5-6", "usage": {"input_tokens": 100, "output_tokens": 1}}
    stop = {"stop_reason": "tool_use" if isinstance(reply, Call) else "end_turn"}
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": {"output_tokens": 20}},
        {"type": "message_stop"},
    ]


def _codex(reply, number):
    if not isinstance(reply, Call):
        content = [{"type": "output_text", "text": reply}]
        item = {"type": "message", "role": "assistant", "content": content}
    elif isinstance(reply.arguments, str):
        item = {"type": "custom_tool_call", "input": reply.arguments}
    else:
        item = {"type": "function_call", "arguments": json.dumps(reply.arguments)}
    item |= {"name": reply.name, "call_id": f"call_{number}"} if isinstance(reply, Call) else {}
    usage = {"input_tokens": 100, "output_tokens": 20, "total_tokens": 120}
    return [
        {"type": "response.created", "response": {"id": f"resp_{number}"}},
        {"type": "response.output_item.done", "item": {"id": f"item_{number}", **item}},
        {"type": "response.completed", "response": {"id": f"resp_{number}", "usage": usage}},
    ]


def _gemini(reply, number):
    is_call = isinstance(reply, Call)
    part = {"functionCall": {"name": reply.name, "args": reply.arguments}} if is_call else None
    content = {"role": "model", "parts": [part or {"text": reply}]}
    usage = {"promptTokenCount": 100, "candidatesTokenCount": 20, "totalTokenCount": 120}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}]


def _opencode(reply, number):
    delta, finish = {"content": reply}, "stop"
    if isinstance(reply, Call):
        function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
        call = {"index": 0, "id": f"call_{number}", "type": "function", "function": function}
        delta, finish = {"tool_calls": [call]}, "tool_calls"
    chunk = {"id": f"chatcmpl-{number}", "object": "chat.completion.chunk", "model": "m"}
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    return [
        chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]},
        chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": finish}], "usage": usage},
    ]


_EVENTS = {"claude": _claude, "codex": _codex, "gemini": _gemini, "opencode": _opencode}
_ERROR_TYPES = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        cli = next((cli for end, cli in _CLI_BY_PATH.items() if path.endswith(end)), None)
        if cli is None:
            return self._refuse(Refusal(404, f"{path} is not served"))
        request = Request(cli, self.path, dict(self.headers), json.loads(sent))
        with self.server.lock:
            self.server.requests.append(request)
            script = self.server.replies[cli] or [Refusal(400, "nothing is scripted")]
            reply, number = script.pop(0) if script[1:] else script[0], len(self.server.requests)
        reply = reply(request) if callable(reply) else reply
        if reply is HANG:
            return self.server.closing.wait()
        if isinstance(reply, Refusal):
            return self._refuse(reply)
        reply, change = (reply.reply, reply.change) if isinstance(reply, Altered) else (reply, list)
        if isinstance(reply, dict):
            structured = "StructuredOutput" in request.tools
            reply = Call("StructuredOutput", reply) if structured else json.dumps(reply)
        stream = "".join(
            (f"event: {event['type']}\n" if "type" in event else "")
            + f"data: {json.dumps(event)}\n\n"
            for event in change(_EVENTS[cli](reply, number))
        )
        stream += "data: [DONE]\n\n" if cli == "opencode" else ""
        return self._send(200, {"Content-Type": "text/event-stream"}, stream)

    def _refuse(self, refusal):
        kind = _ERROR_TYPES.get(refusal.status, "api_error")
        error = {"type": kind, "message": refusal.message, **refusal.error}
        error |= {"code": refusal.status} if ":stream" in self.path else {}
        headers = {"Content-Type": "application/json", **refusal.headers}
        self._send(refusal.status, headers, json.dumps({"type": "error", "error": error}))

    def _send(self, status, headers, text):
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(text.encode())}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def agent_models():
    """Set `replies[cli]` to a list, whose last one repeats. Each is text, an answer (a dict), a
    Call, a Refusal, an Altered, HANG, or a function from the Request to one of these."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        server.requests, server.replies = [], defaultdict(list)
        server.lock, server.closing = threading.Lock(), threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
