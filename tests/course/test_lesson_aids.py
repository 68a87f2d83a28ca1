"""What the lessons use to check, to fold and to show the way."""

from xml.etree import ElementTree

import pytest
from support import HOSTILE

from gridlab import World
from gridlab.course import course_map, diagram, folded, quick_check
from gridlab.errors import InputError
from gridlab.solvers import distances_from
from gridlab.ui import Table, line_chart


def test_a_quick_check_tells_right_from_wrong_from_blank():
    def blank(a, b):
        raise NotImplementedError

    cases = [(1, 2, 2), (5, 3, 5)]
    assert repr(quick_check(max, cases)) == "✓ max: right."
    assert dict(quick_check(lambda a, b: b, cases).details) == {
        "a": "5",
        "b": "3",
        "Expected": "5",
        "Got": "3",
    }
    assert repr(quick_check(blank, cases)) == "○ blank: not started."
    assert not quick_check(blank, cases)


def test_a_quick_check_needs_a_case():
    with pytest.raises(InputError, match="at least one case"):
        quick_check(max, [])


def test_a_quick_check_allows_the_package():
    assert quick_check(lambda cell: distances_from(World.load("tiny"), (0, 0))[cell], [((0, 2), 4)])


def test_folded_parts_are_shut_and_text_stays_text():
    chart = line_chart([1, 2], {"a": [1, 2]}, title=HOSTILE, x_label="x", y_label="y")
    parts = folded(HOSTILE, Table(["a"], [[HOSTILE]]), World.load("tiny").draw(title=HOSTILE), chart)
    html = parts._repr_html_()
    assert html.startswith("<details><summary")
    assert html.count("<img") == 2
    assert "<script" not in html
    assert repr(parts).count(HOSTILE) == 4


def test_the_map_marks_one_lesson():
    picture = course_map("08")
    assert picture.alt.endswith("Lesson 08 is about the stage Check.")
    assert picture.svg.count('font-weight="700"') == 1
    with pytest.raises(InputError, match="00, 01"):
        course_map("8")


def test_a_quick_check_with_a_trial_names_the_function_and_says_what_was_tried():
    def double(number):
        return number + 2

    def twice(number):
        """Your function, used twice."""
        return double(double(number))

    result = quick_check(double, [(3, 12)], trial=twice)
    assert result.headline == "✗ double: not yet."
    assert result.details[:2] == [("The check", "Your function, used twice."), ("number", "3")]


def test_a_diagram_is_told_in_words_too():
    picture = diagram("repair loop")
    assert "Model to Verifier: a proposal" in picture.alt and ElementTree.fromstring(picture.svg) is not None
    with pytest.raises(InputError, match="agent loop"):
        diagram("absent")
