"""Whose file is whose."""

import pytest

from gridlab.errors import InputError
from gridlab_kit.grading.senders import Download, sender_of


@pytest.mark.parametrize(
    ("name", "sender"),
    [
        ("download/lovelaceada_LATE_12_345_my_work-1.ipynb", ("canvas", "12", "lovelaceada", True)),
        ("lovelaceada_12_link.html", ("canvas", "12", "lovelaceada", False)),
        ("de_la_cruzana_12_345_ex_3_4_a.ipynb", ("canvas", "12", "de_la_cruzana", False)),
        ("LATE_anon_x7Ab2_345_work.ipynb", ("canvas", "x7Ab2", "anon", True)),
        ("Ada Lovelace_12_assignsubmission_file_/ada_1_2_x.ipynb", ("moodle", "12", "Ada Lovelace", None)),
        ("Participant_12_assignsubmission_file_work.ipynb", ("moodle", "12", "Participant", None)),
    ],
)
def test_a_systems_name_is_read(name, sender):
    found = sender_of(name, sender[0])
    assert (found.system, found.id, found.name, found.late) == sender


@pytest.mark.parametrize(
    ("files", "exercise", "kind", "students"),
    [
        (["ex_03_1234567_Mueller.ipynb", "ex_03_7654321_Schmidt.ipynb"], "03", "files", 2),
        (["ex_12_1234567_mueller.ipynb", "ex_12_7654321_schmidt.ipynb"], "12", "files", 2),
        (["sheet_2_1234567_mueller.ipynb", "sheet_2_7654321_schmidt.ipynb"], "03", "files", 2),
        (["mueller_2026_1_tsp.ipynb", "schmidt_2026_2_tsp.ipynb"], "03", "files", 2),
        (["ada_12_34_a.ipynb", "mine.ipynb", "yours.ipynb"], "03", "files", 3),
        (["ada_12_34_a.ipynb", "ada_12_35_a-1.ipynb", "bo_13_36_a.ipynb", "late.ipynb"], "03", "canvas", 3),
        (
            ["Ada_1_assignsubmission_file/x_1_2_a.ipynb", "Bo_2_assignsubmission_file/x_1_2_a"],
            "03",
            "moodle",
            2,
        ),
    ],
)
def test_a_downloads_kind_is_decided_once_and_no_files_are_merged_on_a_guess(files, exercise, kind, students):
    download = Download(files, dict.fromkeys(files, exercise), None)
    assert download.kind == kind
    assert f"{len(files)} files of {students} students" in download.notice


def test_the_flag_overrules():
    files = ["ada_12_34_a.ipynb", "ada_12_35_a.ipynb", "bo_13_36_a.ipynb"]
    assert "one file for each student: 3 files of 3 students" in Download(files, {}, "files").notice
    assert "a Canvas download: 2 files of 1 student." in Download(files[:2], {}, "Canvas").notice
    with pytest.raises(InputError, match="canvas, moodle, files"):
        Download(files, {}, "ilias")
