"""Tests and notebooks ignore any real key or server that the environment names."""

import os
from importlib.util import find_spec
from tempfile import TemporaryDirectory

from gridlab.verify import spot_available

for variable in list(os.environ):
    if variable.startswith(("GROQ_", "OPENAI_")) or variable in ("GRIDLAB_API_KEY", "GRIDLAB_BASE_URL"):
        del os.environ[variable]
os.environ["GRIDLAB_MODEL"] = "baseline"

# Lesson 16 then trains for a few steps only, and never resumes an earlier run.
training_folder = TemporaryDirectory()
os.environ.update(GRIDLAB_TRAINING_STEPS="4", GRIDLAB_TRAINING_CASES="4")
os.environ["GRIDLAB_TRAINING_FOLDER"] = training_folder.name

collect_ignore_glob = [] if spot_available() else ["*/09_verification_ltl.ipynb"]
collect_ignore_glob += [] if find_spec("peft") else ["notebooks/13_*", "notebooks/16_*"]
