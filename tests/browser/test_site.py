"""The built website, its slides and the class sheets: as files, and in a browser with no network."""

import io
import re
import subprocess
import sys
import zipfile
from base64 import b64decode
from functools import cache
from html import unescape
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
import yaml
from playwright.sync_api import expect
from support import HOSTILE, LESSONS, ROOT, program

from exercises import FOLDER, hidden_wordings
from gridlab.course.folder import builtin_course
from gridlab_kit import new_course
from gridlab_kit.site.pages import lessons_of, pages
from gridlab_kit.site.sheets import sections_of

NAMES = [lesson.stem for lesson in LESSONS]


def build(out, *options):
    command = [sys.executable, "-m", "gridlab_kit.site", "--out", out, *options]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    done = build(out := tmp_path_factory.mktemp("build"))
    assert done.returncode == 0, done.stderr
    return out / "site"


@pytest.fixture(scope="module")
def axe():
    folder = ROOT / ".cache" / "axe"
    if not (script := folder / "node_modules" / "axe-core" / "axe.min.js").exists():
        subprocess.run(
            [program("npm"), "install", "--no-save", "--prefix", folder, "axe-core@4.10.3"], check=True
        )
    return script.read_text(encoding="utf-8")


@pytest.fixture
def offline(page):
    """A page on which any error, and any wish for the network, fails the test."""
    faults = []
    page.context.set_offline(True)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
    yield page
    assert faults == []


@cache
def text_of(path):
    return path.read_text(encoding="utf-8")


def test_every_internal_link_leads_somewhere(site):
    pages, broken = [page for page in site.rglob("*.html") if "_static" not in page.parts], []
    assert len(pages) > 3 * len(LESSONS)
    for page in pages:
        for address in set(
            re.findall(r'<\w+ [^>]*?\b(?:href|src)="(?!https://|data:)([^"]*)"', text_of(page))
        ):
            link = urlsplit(unescape(address))
            target = (page.parent / unquote(link.path)).resolve() if link.path else page
            if not target.is_file() or (link.fragment and f'id="{link.fragment}"' not in text_of(target)):
                broken.append((page.name, address))
    assert broken == []


def letters(text):
    """Without the markup, quotes, escapes and spaces by which two copies of a text may differ."""
    return re.sub(r"\W", "", unescape(re.sub(r"</?\w+(?: [^<>]*)?>|\\n", "", text)))


def secrets():
    found = [line for task in builtin_course().tasks.values() for line in task.rubric]
    for notebook in FOLDER.glob("solutions/*.ipynb"):
        for cell in nbformat.read(notebook, as_version=4).cells:
            found += re.findall(r"(?s)# BEGIN SOLUTION(.+?)# END", cell.source)
            found += re.findall(r"(?s)Your answer \(\w+\):\*\*(.+)", cell.source)
    found += [
        notes["live"] for notes in yaml.safe_load(text_of(FOLDER / "private" / "classes.yaml")).values()
    ]
    found += hidden_wordings()
    return [letters(each) for each in found]


def test_the_site_holds_no_solution_rubric_hidden_case_or_class_sheet(site):
    texts, wheels = [], set()
    for path in (
        path for path in site.rglob("*") if path.suffix in (".html", ".ipynb", ".js", ".md", ".txt")
    ):
        text = text_of(path)
        if path.suffix == ".ipynb":
            text = "\n".join(cell.source for cell in nbformat.reads(text, as_version=4).cells)
            wheels.update(re.findall(r'(?s)PACKED = """(.*?)"""', text))
        texts.append(re.sub(r"[\w+/=]{200,}", "", text))
    (wheel,) = (zipfile.ZipFile(io.BytesIO(b64decode(each))) for each in wheels)
    texts += [wheel.read(name).decode() for name in wheel.namelist()]
    published = letters("\n".join(texts))
    private = letters("".join(map(text_of, FOLDER.glob("private/*.*"))))
    assert letters("def two_opt(matrix, tour): raise NotImplementedError") in published
    assert sum(each in private for each in secrets()) > 50  # so this search can find them
    assert [each for each in secrets() if each in published] == []


def test_a_lesson_shows_formulas_and_pictures_and_keeps_its_answers_folded(site, offline):
    offline.goto((site / "index.html").as_uri())
    assert offline.locator("article img").first.evaluate("image => image.naturalWidth") > 500
    offline.locator("article").get_by_role("link", name="04 Value iteration").click()
    assert offline.locator(".formula math").first.bounding_box()["height"] > 15
    assert "\\" not in "".join(offline.locator("math").all_text_contents())
    assert all(offline.locator("article img").evaluate_all("all => all.map(image => image.naturalWidth)"))
    folded = offline.locator("article details", has=offline.locator("p")).first
    answer = folded.locator("p").first
    assert answer.text_content()  # what is missing counts as hidden too
    expect(answer).to_be_hidden()
    folded.locator("summary").click()
    expect(answer).to_be_visible()
    expect(offline.get_by_role("link", name="Open in Colab")).to_have_count(0)


def test_no_formula_keeps_a_tex_command(site):
    formulas = [
        each for page in site.glob("[ne]*/*.html") for each in re.findall("<math.*?</math>", text_of(page))
    ]
    assert len(formulas) > 100
    assert [each for each in formulas if "\\" in each] == []


def test_a_notebook_downloads_from_a_folder(site, offline):
    offline.goto((site / "slides" / "03_tsp.html").as_uri())
    offline.get_by_role("link", name="Read the lesson").click()
    with offline.expect_download() as download:
        offline.get_by_role("link", name="Download this notebook").click()
    assert download.value.suggested_filename == "03_tsp.ipynb"
    assert text_of(download.value.path()) == text_of(site / "downloads" / "notebooks" / "03_tsp.ipynb")
    cut_off = "all => all.filter(code => code.scrollWidth > code.clientWidth).length"
    assert offline.locator(".highlight pre").evaluate_all(cut_off) == 0


@pytest.mark.parametrize("words", ["admissible", "A*"])
def test_the_search_finds_a_lesson(site, offline, words):
    offline.goto((site / "index.html").as_uri())
    offline.get_by_placeholder("Search").fill(words)
    offline.keyboard.press("Enter")
    offline.locator("#search-results").get_by_role("link", name="14 · A* and PDDL").first.click()
    expect(offline.locator("h1")).to_contain_text("A* and PDDL")


def test_a_deck_turns_its_slides_and_each_slide_fits(site, offline):
    fit = """() => Reveal.getSlides().flatMap((slide) => {
        Reveal.slide(Reveal.getIndices(slide).h);
        for (const answer of slide.querySelectorAll("details")) answer.open = true;
        return slide.scrollHeight > 730 || slide.scrollWidth > 1110 ? [slide.innerText.slice(0, 80)] : [];
    })"""
    for name in NAMES:
        offline.goto((site / "slides" / f"{name}.html").as_uri())
        offline.wait_for_function("Reveal.isReady()")
        offline.keyboard.press("ArrowRight")
        expect(offline.locator("section.present h2").first).to_be_visible()
        assert offline.locator("section img").count() >= 2
        assert offline.locator("summary").count() >= 2
        assert "What to remember" in offline.locator("h2").all_text_contents()[-1] or name.startswith("00")
        assert offline.locator("section > h2:only-child, .beside:empty").count() == 0
        assert offline.evaluate(fit) == []
        assert not re.search("slider|next cell", "".join(offline.locator("section").all_text_contents()))


@pytest.mark.parametrize(("width", "scheme"), [(390, "dark"), (1280, "light")])
def test_pages_fit_and_axe_finds_nothing_serious(site, offline, axe, width, scheme):
    offline.set_viewport_size({"width": width, "height": 900})
    offline.emulate_media(color_scheme=scheme)
    names = [
        "index",
        "search",
        "notebooks/04_value_iteration",
        "notebooks/14_astar_and_pddl",
        "notebooks/glossary",
    ]
    names += ["exercises/03_tsp", "docs/teaching", "api/gridlab.solvers", "slides/03_tsp", "../sheets/03_tsp"]
    for name in names:
        offline.goto((site / f"{name}.html").resolve().as_uri())
        offline.evaluate("for (const each of document.querySelectorAll('details')) each.open = true")
        offline.evaluate(axe)
        found = offline.evaluate("axe.run({preload: false, resultTypes: ['violations']})")["violations"]
        serious = [each for each in found if each["impact"] in ("serious", "critical")]
        assert [(name, each["id"], each["nodes"][0]["html"][:200]) for each in serious] == []
        assert offline.evaluate("document.documentElement.scrollWidth") <= width, name


def test_each_class_sheet_prints_on_one_page_and_times_the_whole_lesson(site, offline):
    notes = yaml.safe_load(text_of(FOLDER / "private" / "classes.yaml"))
    for name, lesson in lessons_of(builtin_course()).items():
        offline.goto((site.parent / "sheets" / f"{name}.html").as_uri())
        assert len(re.findall(rb"/Type /Page\b", offline.pdf(format="Letter"))) == 1
        stated = int(re.search(r"(\d+) minutes", lesson["cells"][0]["source"])[1])
        assert sum(notes[name[:2]]["minutes"]) == stated * (2 if name.startswith("08") else 1)
        assert len(notes[name[:2]]["minutes"]) == len(sections_of(lesson))
        assert len(notes[name[:2]]["discuss"]) == 2
    expect(offline.locator("main")).to_contain_text("the scale forgotten (merge_adapter)")


def test_an_instructors_course_builds_the_same_way(tmp_path):
    course = new_course(tmp_path / "winter")
    dropped = [name[:2] for name in NAMES if name != "02_llm_extraction"]
    (course / "course.yaml").write_text(f"drop_lessons: {dropped}\npoints: {{vote: 7}}")
    (course / "exercises" / "private" / "classes.yaml").write_text(f"02: {{live: '{HOSTILE}'}}")
    done = build(tmp_path, "--course", course, "--source", "https://github.com/school/course@winter")
    assert done.returncode == 0, done.stderr
    exercise = text_of(tmp_path / "site" / "exercises" / "02_llm_extraction.html")
    assert "7 points" in exercise
    assert "Open in Colab" not in exercise  # the repository has the built-in exercise, with other points
    assert list(tmp_path.glob("s*/**/03_tsp*")) == []
    assert "&lt;script&gt;" in text_of(tmp_path / "sheets" / "02_llm_extraction.html")


def test_the_built_in_course_gets_buttons_for_colab():
    made = pages(builtin_course(), {}, "https://github.com/school/course@winter")
    assert "/github/school/course/blob/winter/exercises/03_tsp.ipynb" in made["exercises/03_tsp.ipynb"]


def test_a_folder_of_something_else_is_left_alone(tmp_path):
    (tmp_path / "site").mkdir()
    assert "would be overwritten" in build(tmp_path).stderr
