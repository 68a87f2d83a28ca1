from xml.etree import ElementTree

import pytest
from support import HOSTILE

from gridlab import World
from gridlab.ui import (
    Table,
    bar_chart,
    draw_probabilities,
    draw_timeline,
    draw_tokens,
    line_chart,
    picker,
    slider,
    wall_editor,
    widgets,
)
from gridlab.world import side_by_side
from gridlab.world.picture import ROUTE


def test_a_table_shows_markup_as_text():
    page = Table([HOSTILE], [[HOSTILE]])._repr_html_()
    assert page.count("&lt;script&gt;") == 2 and "<script" not in page


@pytest.mark.parametrize("name", ["plain", r"from $5 to \oops{$"])
def test_charts_are_pictures_with_alt_text(name):
    bars = bar_chart({name: {"right": 2, name: 1}}, title=name, x_label=name)
    lines = line_chart([1, 2], {name: [3, 4]}, title=name, x_label="x", y_label="y")
    assert bars.png.startswith(b"\x89PNG") and lines.png.startswith(b"\x89PNG")
    assert f"{name}: 2 right" in bars._repr_png_()[1]["alt"]


def test_a_slider_redraws_and_shows_errors(monkeypatch):
    displayed = []
    monkeypatch.setattr(widgets, "show", lambda widget, still: displayed.extend([*widget.children, still]))
    slider(lambda size: World((size, size)).draw(), [0, 2, 3], "Size", start=2)
    control, picture, still = displayed
    control.index = 2
    assert "2 rows" in still.alt and "3 rows" in picture.value
    control.index = 0
    assert "has no cells" in picture.value


def test_a_timeline_says_what_it_shows():
    picture = draw_timeline({"red": [0, True, None], HOSTILE: [False]}, "A walk")
    assert picture.alt.startswith("A walk. From state 0 on, red: false, true, unknown;")
    signs = [text for text in ElementTree.fromstring(picture.svg).itertext() if text in "✓✗?"]
    assert signs == ["✗", "✓", "?", "✗"] and "<script" not in picture.svg


def test_a_wide_picture_shrinks_to_the_page_and_keeps_its_shape():
    svg = ElementTree.fromstring(side_by_side(*[World((2, 7)).draw()] * 3).svg)
    _, _, width, height = map(int, svg.get("viewBox").split())
    assert width > 1_800 and (svg.get("width"), svg.get("height")) == (
        "780",
        str(round(780 * height / width)),
    )


def test_tokens_and_their_probabilities_stay_text():
    tokens, bars = draw_tokens([" a", HOSTILE, "\n"]), draw_probabilities({" a": 0.25, HOSTILE: 0.5})
    assert [*ElementTree.fromstring(tokens.svg).itertext()] == ["␣a", HOSTILE.replace(" ", "␣"), "↵"]
    assert bars.alt.startswith("␣a 25%, <script>")
    drawn = [part.get("width") for part in ElementTree.fromstring(bars.svg) if part.get("fill") == ROUTE]
    assert drawn == ["75", "150"]


def test_the_wall_editor_edits_resets_and_survives_a_picture_that_fails(monkeypatch):
    displayed, drawn, first = [], [], World((2, 2)).with_item((1, 1), "dog")
    monkeypatch.setattr(widgets, "show", lambda widget, still: displayed.extend(widget.children))

    def draw(world):
        assert (1, 0) not in world.blocked, HOSTILE
        drawn.append(world)
        return world.draw()

    wall_editor(draw, first)
    _, board, buttons, message = displayed
    for click in [{"cell": [0, 0]}, {"cell": [1, 1]}, {"cell": [0, 1]}, {"cell": [1, 0]}]:
        board._handle_custom_msg(click, [])
    assert drawn == [first, first.with_blocked((0, 1))]
    assert "&lt;script" in message.value
    board._handle_custom_msg({"edge": [[0, 0], [1, 0]]}, [])
    assert board.value == first.with_blocked((0, 1)).with_wall((0, 0), (1, 0)).draw().svg
    assert not message.value
    buttons.children[0].click()
    assert board.value == first.draw().svg


def test_a_picker_shows_the_chosen_table_as_text(monkeypatch):
    shown = []
    monkeypatch.setattr("gridlab.ui.widgets.show", lambda widget, still: shown.append((widget, still)))
    picker(lambda word: Table(["word"], [[word]]), ["plain", "<b>bold"], "Word")
    ((panel, still),) = shown
    control, view = panel.children
    control.value = 1
    assert still.rows == [["plain"]] and "&lt;b&gt;bold" in view.value
