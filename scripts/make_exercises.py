"""Write each student's notebook in exercises/ from its source in exercises/solutions/."""

from pathlib import Path

from gridlab.files import write_text
from gridlab_kit.notebooks import notebook_text, parse_notebook, student_copy

EXERCISES = Path(__file__).parents[1] / "exercises"

if __name__ == "__main__":
    for solution in sorted(EXERCISES.glob("solutions/*.ipynb")):
        write_text(
            EXERCISES / solution.name, notebook_text(student_copy(parse_notebook(solution.read_bytes())))
        )
