"""Record the local model's answers about the final project's hidden needs, in this course or in a copy."""

import argparse
from pathlib import Path

import yaml

import gridlab
from gridlab.course.folder import MATERIAL, PRIVATE_FOLDER
from gridlab.evaluation.bank import chances_of_yes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("course", nargs="?", type=Path, default=MATERIAL)
    needs = parser.parse_args().course / PRIVATE_FOLDER / "hidden_12.yaml"
    llm = gridlab.connect("local", max_output_tokens=2)
    assert llm
    # A run that fails leaves the old recording whole, and the next one goes on from the draft.
    draft = needs.with_suffix(".draft")
    llm.record(draft, resume=True)
    chances_of_yes(llm, yaml.safe_load(needs.read_bytes()))
    draft.replace(needs.with_suffix(".jsonl"))


if __name__ == "__main__":
    main()
