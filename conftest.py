"""Tests and notebooks ignore any real key or server that the environment names."""

import os

from gridlab.verify import spot_available

for variable in list(os.environ):
    if variable.startswith(("GROQ_", "OPENAI_")) or variable in ("GRIDLAB_API_KEY", "GRIDLAB_BASE_URL"):
        del os.environ[variable]
os.environ["GRIDLAB_MODEL"] = "baseline"

collect_ignore_glob = [] if spot_available() else ["*/09_verification_ltl.ipynb"]
