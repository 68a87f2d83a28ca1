"""Real replies of small models, recorded for the lessons."""

from pathlib import Path

from gridlab.course._course import course_in_use
from gridlab.errors import InputError
from gridlab.llm import Llm, Replay

FOLDER = Path(__file__).parent / "recordings"


def recording(name: str, model: str | None = None) -> Llm:
    """What a model, such as "SmolLM3-3B", said in a lesson, such as "02_llm_extraction".

    It knows only that lesson's prompts. Without a `model`, it is the one for the first release.
    """
    course = course_in_use()
    if course and model:  # a course's own recordings lie in its folder, and come first
        own = course.folder / "recordings" / model / f"{name}.jsonl"
        if own.is_file():
            return Replay(own)
    models = sorted(path.name for path in FOLDER.iterdir() if path.is_dir())
    if model is not None and model not in models:
        raise InputError(f"There are no recordings of {model!r}. Use one of: {', '.join(models)}.")
    folder = FOLDER / (model or "")
    names = sorted(path.stem for path in folder.glob("*.jsonl"))
    if name not in names:
        raise InputError(f"There is no recording {name!r}. Use one of: {', '.join(names)}.")
    return Replay(folder / f"{name}.jsonl")
