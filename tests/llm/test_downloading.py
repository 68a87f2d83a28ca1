"""A download that really breaks off, from a server that answers as Hugging Face does."""

import hashlib
import json
import os
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from random import Random
from threading import Thread

import pytest

pytest.importorskip("huggingface_hub")
pytestmark = pytest.mark.slow
COMMIT = "a" * 40
FILES = {"config.json": b"{}", "model.safetensors": Random(0).randbytes(25_000_000)}
PROGRAM = """
import time
from gridlab.llm.downloading import download

time.sleep = lambda seconds: None  # between the library's own retries
print(download("course/tiny", None))
"""


class Hub(BaseHTTPRequestHandler):
    """It sends no byte of the weights beyond `server.breaks_at`, and notes where each request starts."""

    def do_GET(self):
        name = self.path.rpartition("/")[2]
        if "/tree/" in self.path:
            self.send_json(
                [{"type": "file", "path": name, "size": len(FILES[name]), "oid": COMMIT} for name in FILES]
            )
        elif self.path.startswith("/api/"):
            self.send_json(
                {"id": "course/tiny", "sha": COMMIT, "siblings": [{"rfilename": n} for n in FILES]}
            )
        else:
            start = self.send_headers_of(FILES[name])
            if name == "model.safetensors":
                self.server.starts.append(start)
            self.wfile.write(FILES[name][start : self.server.breaks_at])

    def do_HEAD(self):
        self.send_headers_of(FILES[self.path.rpartition("/")[2]])

    def send_json(self, data):
        content = json.dumps(data).encode()
        self.send_headers_of(content)
        self.wfile.write(content)

    def send_headers_of(self, content):
        start = int(self.headers.get("Range", "0").removeprefix("bytes=").rstrip("-"))
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
        self.send_header("Content-Length", str(len(content) - start))
        self.send_header("ETag", hashlib.sha256(content).hexdigest())
        self.send_header("X-Repo-Commit", COMMIT)
        self.end_headers()
        return start

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.starts = []
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_that_breaks_off_goes_on_where_it_was(server, tmp_path):
    def download():
        server.starts.clear()
        kept = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        own = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
        return subprocess.run([sys.executable, "-c", PROGRAM], env=kept | own, capture_output=True, text=True)

    server.breaks_at = 22_000_000
    first = download()
    assert "Downloading course/tiny: 0.0 GB" in first.stderr
    assert "ModelError: The download of course/tiny broke off" in first.stderr
    assert "httpx" not in first.stderr

    server.breaks_at = None
    folder = Path(download().stdout.strip())
    assert len(server.starts) == 1 and server.starts[0] > 20_000_000
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == FILES

    assert "Downloading" not in download().stderr
    assert server.starts == []
