import json
import subprocess
import sys

import pytest
from support import CASES, ROOT, needs_spot
from typer.testing import CliRunner

from gridlab import __version__
from gridlab.cli import app
from gridlab.verify import blocksworld


def gridlab(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)))


def test_plan_as_json_and_svg(tmp_path):
    result = gridlab("plan", "Go to the flower", "--world", "tiny", "--json", "--svg", tmp_path / "tour.svg")
    report = json.loads(result.stdout)
    path = report.pop("path")
    assert (path[0], path[4], path[-1], len(path)) == ([0, 0], [0, 2], [0, 0], 9)
    assert report.pop("understood") == "Visit the flower."
    assert report.pop("reader") == "rule-based baseline, not an LLM"
    stops = [{"label": "flower", "cell": [0, 2]}]
    assert report.pop("suggestions") == []
    assert report == {"model": "baseline", "stops": stops, "length": 8, "optimal": True, "notes": []}
    assert "A path of 8 steps" in (tmp_path / "tour.svg").read_text(encoding="utf-8")


def test_plan_as_a_text_map():
    output = gridlab("plan", "Visit the dog first, then the flowers").stdout
    assert all(words in output for words in ("+---+", "1. dog at (3, 0)", "18 steps", "baseline, not an LLM"))
    assert output.startswith("Understood as: Visit the dog, then the flower and the two flowers.\n")


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        (["Go to the cat"], 1, "cat"),
        (["Go to the rock music", "--world", CASES / "garden.yaml"], 1, "rock"),
        (["dog", "--world", "nowhere.yaml"], 2, "nowhere.yaml"),
        (["dog", "--model", "groq"], 2, "GROQ_API_KEY"),
        (["dog", "--svg", CASES / "absent" / "tour.svg"], 2, "can't write"),
        (["dog", "--svg", CASES / "absent" / "tour.png"], 2, "End the name in .svg"),
        (["dog", "--rule", "g !red"], 2, "the operator is G"),
        (["dog", "--rule", "G not red"], 2, "the operator is !"),
        ([""], 2, "empty"),
    ],
)
def test_errors_go_to_stderr_with_their_status(arguments, status, words):
    result = gridlab("plan", *arguments, "--json")
    assert result.exit_code == status and words in result.stderr
    assert not result.stdout or json.loads(result.stdout).keys() == {"error", "suggestions"}


def test_a_models_words_cannot_steer_the_terminal(server):
    server.say(call=("Errand", {"stops": [{"label": "\x1b]0;title\x07", "cells": [[0, 1]]}]}))
    result = gridlab("plan", "Go", "--model", "ollama:some", "--base-url", server.url)
    assert result.exit_code == 0 and "Reader: some" in result.stdout and "\x1b" not in result.stdout


def test_doctor_calls_only_on_request_and_shows_no_key(server, monkeypatch):
    monkeypatch.setenv("GRIDLAB_API_KEY", "a-secret-key")
    server.say(call=("Errand", {"stops": [{"label": "dog", "cells": [[3, 0]]}]}))
    server.fail(401)
    command = ["doctor", "--model", "openai:some", "--base-url", server.url]
    output = gridlab(*command).stdout
    assert "numpy" in output and "GRIDLAB_API_KEY  set" in output and "a-secret-key" not in output
    assert not server.requests
    assert (
        json.loads(gridlab(*command, "--call", "--json").stdout)["understood"] == "Visit the dog at (3, 0)."
    )
    failed = gridlab(*command, "--call")
    assert failed.exit_code == 2 and "numpy" in failed.stdout and "refused the API key" in failed.stderr


def test_doctor_fails_where_planning_would(server):
    server.say("Hello")
    result = gridlab("doctor", "--model", "some", "--base-url", server.url, "--call")
    assert result.exit_code == 2
    assert "answered: Hello" in result.stderr


def test_doctor_loads_no_local_model():
    assert "local:nobody/nothing" in gridlab("doctor", "--model", "local:nobody/nothing").stdout


def test_importing_loads_nothing_heavy():
    heavy = {"openai", "groq", "matplotlib", "ipywidgets", "torch"}
    code = f"import sys, gridlab.cli; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


@needs_spot
def test_plan_with_rules():
    obeying = gridlab("plan", "Go to the Exit", "--rule", "G !red", "--rule", "F library", "--json")
    path = json.loads(obeying.stdout)["path"]
    assert len(path) == 23 and [2, 0] in path and [1, 3] not in path and [3, 2] not in path
    assert gridlab("plan", "Go to the Exit", "--rule", "G !exit").exit_code == 1
    assert gridlab("plan", "Go to the Exit", "--rule", "G !lava").exit_code == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize(
    ("plan", "options", "status", "step"),
    [
        ("(pick-up a)\n(stack a b)", [], 0, None),
        ("(pick-up a)\n(pick-up b)", [], 1, 2),
        ("I cannot solve this.", [], 1, None),
        ("(pick-up a)\n(stack a b)", ["--invariant", "(hand-empty)"], 1, 1),
        ("(pick-up a)\n(stack a b)", ["--unknown", "(clear b)"], 1, 2),
        ("(pick-up a)\n(stack a b)", ["--unknown", "(clear b)", "--assume", "(clear b)"], 0, None),
    ],
)
def test_verify(tmp_path, plan, options, status, step, encoding):
    files = [tmp_path / name for name in ("domain", "problem", "plan")]
    for file, text in zip(files, [*blocksworld("ab", ["ba"]), plan], strict=True):
        file.write_text(text, encoding=encoding, newline="\r\n")
    result = gridlab("verify", *files, *options, "--json")
    report = json.loads(result.stdout)
    assert (result.exit_code, report["ok"], report["step"]) == (status, not status, step)
    assert report["reason"] in gridlab("verify", *files, *options).stdout
    for bad in ([*files[::-1]], [*files[:2], tmp_path / "absent"], [*files, "--assume", "(on a b)"]):
        refused = gridlab("verify", *bad, "--json")
        assert refused.exit_code == 2 and refused.stderr and not refused.stdout


def test_htn(tmp_path):
    options = ["--world", "tiny", "--html", tmp_path / "tree.html"]
    report = json.loads(gridlab("htn", "Bring the dog to the start", *options, "--json").stdout)
    assert report["actions"] == [["move", "down"], ["pick", "dog"], ["move", "up"], ["drop", "dog"]]
    assert report["ok"] and report["tree"]["after"] == "at (0, 0), carrying nothing"
    assert "<svg" in (tmp_path / "tree.html").read_text(encoding="utf-8")
    assert "baseline, not an LLM" in gridlab("htn", "patrol the green cells").stdout
    refused = gridlab("htn", "Bring the cat to the dog", "--json")
    assert refused.exit_code == 1 and "cat" in refused.stderr and json.loads(refused.stdout)["ok"] is False
    assert gridlab("htn", "").exit_code == gridlab("htn", "Go to the dog", "--model-first").exit_code == 2


def test_htn_with_a_failing_model(server):
    server.fail(401)
    result = gridlab("htn", "Tidy up", "--model", "openai:any", "--base-url", server.url)
    assert result.exit_code == 2 and not result.stdout


def test_evolve(tmp_path, server):
    refused = gridlab("evolve", "Be polite")
    assert refused.exit_code == 2 and "needs a language model" in refused.stderr
    report = json.loads(gridlab("evolve", "--wording", "--side", 2, "--generations", 1, "--json").stdout)
    assert (report["start_on_test"], report["calls"]) == (22 / 40, 0)

    for reply in ("0.2", "<prompt>Say please.</prompt>", "0.9"):
        server.say(reply)
    command = [
        "evolve",
        "Be polite",
        "--base-url",
        server.url,
        "--model",
        "openai:any",
        "--state",
        tmp_path / "run",
    ]
    stopped = gridlab(*command, "--max-calls", 4)
    assert stopped.exit_code == 2 and "Say please." in stopped.stderr and len(server.requests) == 3
    assert gridlab(*command).stdout.startswith("Say please.\n")


def test_the_version():
    assert gridlab("--version").stdout == f"gridlab {__version__}\n"


def test_a_note_tells_avoided_from_unreachable():
    assert "(3, 0) is the only one that isn't to be avoided" in gridlab("plan", "The dog, avoid green").stdout


def test_a_starting_wording_from_windows_or_with_a_typo(tmp_path):
    arguments = ["evolve", "--wording", "--side=1", "--generations=0", "--start", tmp_path / "start.txt"]
    arguments[-1].write_bytes(b"dog: a dog\r\nflower: a rose\r\n")
    assert gridlab(*arguments).stdout.startswith("dog: a dog\nflower: a rose\n")
    arguments[-1].write_bytes(b"dgo: a dog")
    assert "names 'dgo'" in gridlab(*arguments).stderr


ASKING = [["plan", "Go"], ["htn", "Tidy up"], ["evolve", "Be brief"], ["eval"], ["doctor", "--call"]]


@pytest.mark.parametrize("command", ASKING, ids=lambda command: command[0])
@pytest.mark.slow
def test_the_settings_that_errors_say_to_raise_have_flags(command, server):
    server.hang()
    model = ["--model=ollama:slow", "--base-url", server.url]
    result = gridlab(*command, *model, "--timeout=0.2", "--max-output-tokens=77")
    assert result.exit_code == 2 and "timed out after 0.2 s. Try again, or raise --timeout." in result.stderr
    assert server.requests[0]["max_tokens"] == 77


@pytest.mark.parametrize("flag", ["--timeout=0", "--timeout=nan", "--timeout=1e30", "--max-output-tokens=0"])
def test_a_senseless_setting_is_refused_before_any_call(flag, server):
    result = gridlab("plan", "Go", "--model=ollama:some", "--base-url", server.url, flag)
    assert result.exit_code == 2 and "timeout must be above 0" in result.stderr and not server.requests


def test_an_evaluation_that_finishes_no_errand_prints_no_empty_table(server):
    server.fail(401)
    result = gridlab("eval", "--model=ollama:some", "--base-url", server.url)
    assert (result.exit_code, result.stdout) == (2, "") and "The run stopped early." in result.stderr


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16", "utf-8-sig"])
def test_pddl_files_in_any_usual_encoding(tmp_path, encoding):
    paths = [tmp_path / name for name in ("domain.pddl", "problem.pddl", "plan.txt")]
    for path in paths:
        text = (ROOT / "examples" / "pddl_door" / path.name).read_text()
        path.write_text(f"; Müller, Übung 3\n{text}", encoding=encoding)
    assert CliRunner().invoke(app, ["verify", *map(str, paths)]).stdout.startswith("Valid")
