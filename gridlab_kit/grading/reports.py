"""What grading leaves behind: two sheets, a page for each file, and pages for the instructor."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from gridlab.course.folder import Course
from gridlab.course.task import Result, Task
from gridlab.files import make_folder, write_text
from gridlab.text import count_of, encodable, escape, page
from gridlab.ui import Table
from gridlab_kit.grading.feedback import feedback_page, listed
from gridlab_kit.grading.marks import Total
from gridlab_kit.grading.runner import Grade
from gridlab_kit.grading.sheets import as_text, write_sheet
from gridlab_kit.grading.similarity import Runs, alike, fingerprints
from gridlab_kit.grading.submissions import Submission
from gridlab_kit.grading.written_page import written_page

_FEEDBACK = re.compile(r"\d{4}-.*\.html")


def write_reports(
    grades: Sequence[Grade], totals: Sequence[Total], files: Sequence[Submission], course: Course, out: Path
) -> None:
    tasks, by_name = course.tasks, {file.name: file for file in files}
    counting = [
        (total.student.grade, by_name[total.student.grade.file])
        for total in totals
        if not total.student.fault
    ]
    prints = {
        grade.file: fingerprints(file.notebook(), [result.task for result in grade.results], grade.answers)
        for grade, file in counting
    }
    exercises = {grade.exercise for grade in grades}
    shown = [task for task in tasks.values() if task.exercise in exercises]
    stems = (re.sub(r"\W+", "_", grade.file.removesuffix(".ipynb"))[:50] for grade in grades)
    pages = [f"{number:04}-{stem}.html" for number, stem in enumerate(stems, 1)]
    make_folder(out / "feedback")
    for old in {path.name for path in (out / "feedback").iterdir()} - set(pages):
        if _FEEDBACK.fullmatch(old):
            (out / "feedback" / old).unlink()
    counted = {total.student.grade.file: total for total in totals}
    for grade, name in zip(grades, pages, strict=True):
        write_text(out / "feedback" / name, encodable(feedback_page(grade, counted.get(grade.file))))
    write_sheet(out / "grades.csv", _files_sheet(grades, shown, pages))
    write_sheet(out / "students.csv", _students_sheet(totals))
    instructors = {
        "written.html": written_page(counting, shown, course),
        "summary.html": _summary([total.student.grade for total in totals], shown),
        "similar.html": _similar(prints, shown),
    }
    if projects := [task for task in shown if task.partial_credit or task.thresholds]:
        instructors["leaderboard.html"] = _leaderboard(totals, projects)
    for name, text in instructors.items():
        write_text(out / name, encodable(text))


def _files_sheet(grades: Sequence[Grade], tasks: Sequence[Task], pages: Sequence[str]) -> list[list[object]]:
    header = ["file", "score", "out_of", "written_out_of", "exercise", *(task.name for task in tasks)]
    rows: list[list[object]] = [[*header, "problems", "feedback"]]
    for grade, name in zip(grades, pages, strict=True):
        written = sum(task.points for task in tasks if task.name in grade.answers and not task.is_alternative)
        unfound = "needs a look" if grade.stray else "no answer"
        states: dict[str, object] = {
            r.task: "held" if r.status == "held" else r.points for r in grade.results
        }
        states |= {task: "to mark" if text else unfound for task, text in grade.answers.items()}
        totals = [as_text(grade.file), grade.score, grade.out_of, written, grade.exercise]
        problems = as_text(" | ".join(grade.problems)[:1_000])
        rows.append([*totals, *(states.get(task.name, "") for task in tasks), problems, f"feedback/{name}"])
    return rows


def _students_sheet(totals: Sequence[Total]) -> list[list[object]]:
    rows: list[list[object]] = [["name", "id", "late", "total", "out_of", "code", "file", "why", "needs"]]
    for total in totals:
        sender, grade = total.student.sender, total.student.grade
        late = {True: "yes", False: "no", None: "unknown"}[sender.late]
        points = ["" if total.points is None else f"{total.points:g}", total.out_of or "", grade.score]
        reasons = [as_text(grade.file), total.student.why, as_text(" ".join(total.needs))]
        rows.append([as_text(sender.name), sender.id, late, *points, *reasons])
    return rows


def _summary(grades: Sequence[Grade], tasks: Sequence[Task]) -> str:
    """`grades` has the one file that counts for each student."""
    results = [result for grade in grades for result in grade.results]
    states = Counter((result.task, result.status) for result in results)
    mistakes = Counter((result.task, result.misconception) for result in results if result.misconception)
    commonest = (
        [count, *mistake.partition(": ")[::2], task] for (task, mistake), count in mistakes.most_common()
    )
    by_task = (
        [t.name, *(states[t.name, s] for s in ("passed", "failed", "blank"))] for t in tasks if t.cases
    )
    ungraded = [f"{g.file}: {g.problems[0]}" for g in grades if not g.results and g.problems]
    return page(
        f"Class summary: {count_of(len(grades), 'student')}",
        "<h2>The commonest misconceptions</h2>",
        Table(["students", "misconception", "what they were told", "task"], commonest)._repr_html_(),
        "<h2>Tasks</h2>",
        Table(["task", "passed", "failed", "not started"], by_task)._repr_html_(),
        listed("Not graded:", ungraded),
    )


def _similar(prints: Mapping[str, Mapping[str, Runs]], tasks: Sequence[Task]) -> str:
    rows = [
        [task.name, "the same" if is_same else "nearly the same", len(files), "\n".join(files)]
        for task in tasks
        for files, is_same in alike(
            {file: own[task.name] for file, own in prints.items() if task.name in own}
        )
    ]
    return page(
        "Similar answers",
        "<p>A hint, and no proof: no mark depends on it. Short right answers are often alike, so the "
        "smallest groups come first. Starter code, comments and the choice of names are left out.</p>",
        Table(
            ["task", "how alike", "students", "files"], sorted(rows, key=lambda row: int(str(row[2])))
        )._repr_html_(),
    )


def _leaderboard(totals: Sequence[Total], tasks: Sequence[Task]) -> str:
    parts = ["<p>All had the same cases. With other cases, scores that are close could change places.</p>"]
    for task in tasks:
        scores = [
            (_percent(result), total.student.sender.name)
            for total in totals
            for result in total.student.grade.results
            if result.task == task.name and result.status != "held"
        ]
        scores.sort(key=lambda entry: -entry[0])
        ranks: dict[float, int] = {}
        rows = [
            [ranks.setdefault(score, place), name, f"{score:.3g}%"]
            for place, (score, name) in enumerate(scores, 1)
        ]
        parts += [f"<h2>{escape(task.name)}</h2>", Table(["rank", "student", "score"], rows)._repr_html_()]
    return page("Leaderboard", *parts)


def _percent(result: Result) -> float:
    if result.tally:
        right, cases = result.tally
        return 100 * right / cases
    return result.score or 0
