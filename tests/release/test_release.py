"""What was released keeps working. docs/contributing.md says how the files beside this one were made."""

import json
import os
import shlex
import shutil
import zipfile
from pathlib import Path

import pytest
from release import stored
from support import Scripted, json_lines, needs_spot
from typer.testing import CliRunner

from gridlab import World, connect
from gridlab.cli import app
from gridlab.llm.recording import read_recording
from gridlab.verify import (
    InvariantLanguage,
    ModelProposer,
    PddlVerifier,
    RepairLoop,
    blocksworld,
    draft_specification,
)
from gridlab_kit import grade, write_handouts

FILES = Path(__file__).with_name("files")
RESULTS = json.loads((FILES / "results.json").read_bytes())
DOCS = json_lines(FILES / "docs_d4a3663.jsonl")


def as_json(value):
    return json.loads(json.dumps(value))


@pytest.mark.parametrize("page", [page for page in DOCS if page["python"]], ids=lambda page: page["name"])
def test_the_released_docs_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(page["python"]), {})


def test_the_released_docs_flags_exist():
    commands = ["plan", "htn", "verify", "evolve", "eval", "doctor", "new-course", "handout", "grade"]
    offered = " ".join(CliRunner().invoke(app, [command, "--help"]).stdout for command in commands).split()
    flags = {flag for page in DOCS for flag in page["flags"]}
    assert len(flags) > 30 and flags - set(offered) == set()


@needs_spot
@pytest.mark.slow
def test_the_released_readmes_commands_run(tmp_path, monkeypatch):
    shutil.copytree(FILES.parents[2] / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    assert len(DOCS[0]["commands"]) == 7
    for command in DOCS[0]["commands"]:
        assert CliRunner().invoke(app, shlex.split(command, comments=True)).exit_code == 0, command


@pytest.fixture
def copy(tmp_path):
    return lambda name: shutil.copy(FILES / name, tmp_path)


def test_a_world_opens_whole():
    assert World.load(FILES / "world.yaml") == stored.world()


@pytest.mark.parametrize("talk", stored.CONVERSATIONS, ids=lambda talk: talk.__name__)
def test_a_recording_replays(talk):
    llm = connect(f"replay:{FILES / 'recording.jsonl'}")
    assert as_json(talk(llm)) == RESULTS[talk.__name__]
    assert llm.usage.calls >= 3


def test_a_recording_from_before_the_plan_tool_and_the_types_replays():
    path = FILES / "recording_d4a3663.jsonl"
    llm, task = connect(f"replay:{path}"), blocksworld(["ab", "c", "d"], ["ca"])
    draft = draft_specification("Never put b on the table", InvariantLanguage(*task), llm)
    assert draft.formula == "(not (on-table b))"
    last = read_recording(path)[-1]
    loop = RepairLoop(PddlVerifier(*blocksworld(["ac", "b"], ["cba"])), max_rounds=3)
    loop.run(ModelProposer(llm, last.messages[0]["content"], "{problem}"))
    assert loop.error is None and loop.rounds[2].reply == last.reply.text


def test_a_plan_library_spares_the_model(copy):
    llm = Scripted("unused")
    assert stored.with_library(llm, copy("library.db")).verified
    assert llm.usage.calls == 0


def test_an_evolution_resumes(copy):
    llm = Scripted("unused")
    assert repr(stored.evolution(llm, copy("evolution.json")).individuals) == RESULTS["evolution"]
    assert llm.usage.calls == 0


def test_an_evaluation_resumes(copy):
    llm = Scripted("unused")
    with pytest.warns(UserWarning, match="3 answers came from an older file"):
        result = stored.evaluation(llm, copy("evaluation.json"))
    assert as_json(result.summary()) == RESULTS["evaluation"] and "settings are unknown" in repr(result)
    assert llm.usage.calls == 0


def test_an_exported_htn_plan_says_the_same():
    """gridlab doesn't read these, but programs do."""
    released = json.loads((FILES / "htn_plan.json").read_bytes())
    assert released.items() <= json.loads(stored.htn_plan().to_json()).items()


def test_a_running_evolution_of_d4a3663_resumes(copy):
    llm = Scripted("unused")
    assert repr(stored.evolution(llm, copy("evolution_d4a3663.jsonl")).individuals) == RESULTS["evolution"]
    assert llm.usage.calls == 0


def test_an_evaluation_of_d4a3663_resumes(copy):
    llm = Scripted("unused")
    with pytest.warns(UserWarning, match="3 answers came from an older file"):
        result = stored.evaluation(llm, copy("evaluation_d4a3663.jsonl"))
    assert as_json(result.summary()) == RESULTS["evaluation"] and llm.usage.calls == 0


@needs_spot
@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="grading needs Linux or macOS")
def test_a_course_folder_and_a_record_of_handouts_of_d4a3663_open(tmp_path):
    """The folder has all that release's checks, and the solutions of exercises 05, 08, 09 and 12."""
    zipfile.ZipFile(FILES / "course_d4a3663.zip").extractall(tmp_path)
    course, handouts = tmp_path / "course", tmp_path / "handouts"
    *full, project = grade(
        course / "exercises" / "solutions", tmp_path / "out", course=course, progress=False
    )
    assert [each.score for each in full] == [each.out_of for each in full] and len(full) == 3
    assert project.score >= 10 and not project.problems
    with pytest.warns(UserWarning, match="may hold edits: exercises/05"):
        written = write_handouts(handouts, "https://example.org/course@winter", course=course)
    assert {path.name[:2] for path in written} == {"08", "09", "12"}
