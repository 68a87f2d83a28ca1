"""Two real front ends: current JupyterLab, and nbclassic on Colab's Python and package versions."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright
from support import LESSONS, ROOT, program

PINS = ROOT / "tests" / "colab-constraints.txt"
SHIPPED = (
    "anywidget gymnasium ipykernel ipywidgets jsonschema lark matplotlib nbclassic notebook openai pydantic "
    "pytest PyYAML"
)
NBCLASSIC_IS_READY = """() => {
    const notebook = window.Jupyter?.notebook, kernel = notebook?.kernel;
    return notebook?._fully_loaded && kernel?.widget_manager && kernel.info_reply.status
        && requirejs("notebook/js/outputarea").OutputArea.output_types.join().includes("widget");
}"""
expect.set_options(timeout=30_000)


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


@dataclass
class Colab:
    python: Path
    before_setup: set[str]
    after_setup: set[str]
    after_extras: set[str]
    run = staticmethod(run)


@pytest.fixture(scope="session")
def colab(tmp_path_factory):
    """Colab's versions, with gridlab installed as a student does it: by the set-up cell, from a wheel."""
    micromamba, prefix = program("micromamba"), ROOT / ".cache" / "colab"
    python = prefix / "bin" / "python"
    if not python.exists():
        run(
            micromamba,
            "create",
            "-y",
            "-p",
            prefix,
            "--override-channels",
            "-c",
            "conda-forge",
            "python=3.13",
            "pip",
        )
    pip = [python, "-m", "pip"]
    run(*pip, "uninstall", "-y", "gridlab", "groq", "z3-solver", "spottl", "llguidance")
    run(*pip, "install", "-c", PINS, *SHIPPED.split(), "nbval")
    uploads = tmp_path_factory.mktemp("my uploads")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", uploads, ROOT)
    # These are gigabytes, so pip is shown only their names and Colab's versions.
    heavy = tmp_path_factory.mktemp("heavy")
    for name, version in re.findall(r"(?m)^(torch|transformers|peft)==(\S+)", PINS.read_text()):
        (folder := heavy / f"{name}-{version}.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(heavy))
        installed = [set(run(*pip, "list", "--format=freeze").split())]
        for setup in dict.fromkeys(nbformat.read(lesson, as_version=4).cells[1].source for lesson in LESSONS):
            run(python, "-c", f"{setup}\nimport gridlab", cwd=uploads)
            installed.append(set(run(*pip, "list", "--format=freeze").split()))
    return Colab(python, installed[0], installed[1], installed[-1])


@dataclass
class Jupyter:
    kind: str
    folder: Path
    address: str
    token: str

    def run_all(self, page, notebook):
        """Open a notebook as a file of its own, and choose Run all."""
        name = f"{secrets.token_hex(4)}.ipynb"
        nbformat.write(notebook, self.folder / name)
        if self.kind == "lab":
            page.goto(f"{self.address}/lab/tree/{name}?token={self.token}&reset")
            session = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session"
            page.wait_for_function(f"{session}?.kernel?.status === 'idle'")
            page.evaluate("void jupyterapp.commands.execute('notebook:run-all-cells')")
        else:
            page.goto(f"{self.address}/notebooks/{name}?token={self.token}")
            page.wait_for_function(NBCLASSIC_IS_READY)
            page.evaluate("Jupyter.notebook.execute_all_cells()")


def answers(url):
    try:
        urlopen(url, timeout=10).close()
    except OSError:
        return False
    return True


FRONT_ENDS = [
    pytest.param("lab", marks=pytest.mark.jupyter),
    pytest.param("nbclassic", marks=[pytest.mark.jupyter, pytest.mark.elsewhere]),
]


@pytest.fixture(scope="module", params=FRONT_ENDS)
def jupyter(request, tmp_path_factory):
    program("chromium", "chromium-browser", "google-chrome")
    python = Path(sys.executable) if request.param == "lab" else request.getfixturevalue("colab").python
    folder, home, token = (
        tmp_path_factory.mktemp("notebooks"),
        tmp_path_factory.mktemp("home"),
        secrets.token_hex(),
    )
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [
        python,
        "-m",
        "jupyterlab" if request.param == "lab" else "nbclassic",
        "--no-browser",
        "--allow-root",
    ]
    command += [
        "--ip=127.0.0.1",
        f"--port={port}",
        "--ServerApp.port_retries=0",
        f"--IdentityProvider.token={token}",
    ]
    if request.param == "lab":
        command += ["--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
        command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
        settings = home / "lab" / "user-settings" / "@jupyterlab" / "apputils-extension"
        settings.mkdir(parents=True)
        (settings / "notification.jupyterlab-settings").write_text(json.dumps({"fetchNews": "false"}))
    environment = {**os.environ, "PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
    environment |= dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"], str(home))
    address = f"http://127.0.0.1:{port}"
    with (home / "server.log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not answers(f"{address}/api"):  # Jupyter logs that it is running before it listens
            assert server.poll() is None and time.monotonic() < deadline, (home / "server.log").read_text()
            time.sleep(0.2)
        yield Jupyter(request.param, folder, address, token)
    finally:
        server.terminate()
        server.wait(60)


@pytest.fixture
def page(tmp_path):
    chromium = program("chromium", "chromium-browser", "google-chrome")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--disable-quic",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        page = browser.new_page(viewport={"width": 1400, "height": 1400})
        page.set_default_timeout(90_000)
        yield page
        page.screenshot(path=tmp_path / "last.png")  # to look at after a failure
        browser.close()
