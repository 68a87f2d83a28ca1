import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class ScriptedServer(ThreadingHTTPServer):
    """Speaks the chat protocol on loopback. Gives its responses in turn, and the last one for ever."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.host = f"http://127.0.0.1:{self.server_port}"
        self.url = f"{self.host}/openai/v1"
        self.responses, self.requests, self.closing = [], [], threading.Event()

    def say(self, content=None, *, call=None, finish="stop"):
        message = {"role": "assistant", "content": content}
        if call:
            function = {"name": call[0], "arguments": json.dumps(call[1])}
            message["tool_calls"] = [{"id": "1", "type": "function", "function": function}]
        choices = [{"index": 0, "message": message, "finish_reason": finish}]
        self.responses.append(
            (200, {"choices": choices, "usage": {"prompt_tokens": 11, "completion_tokens": 7}}, {})
        )

    def send(self, message, usage=None):
        """A message in any form."""
        choices = [{"index": 0, "message": {"role": "assistant", **message}, "finish_reason": "stop"}]
        self.responses.append((200, {"choices": choices, "usage": usage}, {}))

    def fail(self, status, headers=None, **error):
        self.responses.append((status, {"error": {"message": "No.", **error}}, headers or {}))

    def hang(self):
        self.responses.append(None)

    def drip(self, beginning):
        """These bytes, and then a space now and then for ever."""
        self.responses.append(beginning)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.requests.append({"path": self.path, "headers": self.headers, **body})
        response = server.responses.pop(0) if len(server.responses) > 1 else server.responses[0]
        if response is None:
            server.closing.wait()
            return
        if isinstance(response, bytes):
            with suppress(OSError):
                self.wfile.write(response)
                while not server.closing.wait(0.02):
                    self.wfile.write(b" ")
            return
        status, data, headers = response
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):  # the client may have had enough
            self.wfile.write(json.dumps(data).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ScriptedServer() as running:
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.closing.set()
        running.shutdown()
