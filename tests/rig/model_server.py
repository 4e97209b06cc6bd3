"""A scripted model on loopback that speaks the Anthropic, OpenAI and Gemini APIs and records every request.

Each request takes the next reply:

    "some text"  or  {"text": "..."}           a final answer
    {"shell": "ls"}                            the host's own shell tool
    {"mcp": ["server", "tool"], "args": {}}    an MCP tool, named as the host names it
    {"tool": "Write", "args": {...}}           any tool, by its exact name
    {"status": 429, "text": "..."}             an HTTP error

A reply may also have "when" (only for a request that holds this text; such replies are tried first),
"repeat" (never used up, so retries get it too), "delay" in seconds, "headers", "stop" (the stop reason) and
"tokens" (the prompt's size as Gemini CLI is told it, which decides on compaction).
A request that offers no tools is a side request, such as a title, and gets a stock answer unless the server
is `toolless`.
"""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.rig.wire_formats import BY_PATH_ENDING, INPUT_TOKENS, error_body, offered_tools


class Request(NamedTuple):
    kind: str
    """`main`, `side`, or `unscripted` when the script had run out."""
    path: str
    headers: dict
    body: dict

    @property
    def text(self):
        """Every string in the body, a line each."""
        return "\n".join(_strings(self.body))

    @property
    def tools(self):
        return offered_tools(self.body)


class ModelServer(ThreadingHTTPServer):
    """Serves while its `with` block lasts."""

    def __init__(self, replies=(), *, port=0, toolless=False):
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies = [{"text": reply} if isinstance(reply, str) else reply for reply in replies]
        self.requests = []
        self._toolless = toolless
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def reply_to(self, path, headers, body):
        with self._lock:
            kind, reply = self._choose(body)
            self.requests.append(Request(kind, path, headers, body))
        return reply

    def _choose(self, body):
        # Codex offers tools even when it only wants a title.
        if "thread_title" in body.get("client_metadata", {}).get("x-codex-turn-metadata", ""):
            return "side", {"text": '{"title": "Scripted title"}'}
        text = "\n".join(_strings(body))
        fitting = [reply for reply in self.replies if "when" in reply and reply["when"] in text]
        if not (fitting or self._toolless or offered_tools(body)):
            return "side", {"text": "Scripted side reply"}
        fitting += [reply for reply in self.replies if "when" not in reply]
        if not fitting:
            return "unscripted", {"text": "(script exhausted)"}
        if not fitting[0].get("repeat"):
            self.replies.remove(fitting[0])
        return "main", fitting[0]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        path = self.path.partition("?")[0]
        render = next((render for end, render in BY_PATH_ENDING.items() if path.endswith(end)), None)
        if path.endswith(("count_tokens", "countTokens")):
            self._send(200, {"input_tokens": INPUT_TOKENS, "totalTokens": INPUT_TOKENS})
        elif render is None:
            self._send(404, {})
        else:
            body = json.loads(raw)
            reply = self.server.reply_to(path, {k.lower(): v for k, v in self.headers.items()}, body)
            time.sleep(reply.get("delay", 0))
            answer = error_body(reply) if "status" in reply else render(body, reply)
            self._send(reply.get("status", 200), answer, reply.get("headers"))

    def do_GET(self):
        self._send(404, {})

    do_HEAD = do_GET

    def log_message(self, *args):
        """Requests are recorded rather than logged."""

    def _send(self, status, answer, headers=None):
        streamed = isinstance(answer, list)
        data = ("".join(map(_event, answer)) if streamed else json.dumps(answer)).encode()
        self.send_response(status)
        self.send_header("content-type", "text/event-stream" if streamed else "application/json")
        self.send_header("content-length", str(len(data)))
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        try:
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # The client timed out or exited.


def _event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def _strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
