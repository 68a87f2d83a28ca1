PYTHON ?= python3
VENV := .venv
export PATH := $(CURDIR)/$(VENV)/bin:$(PATH)

.PHONY: lab check test test-elsewhere test-installs test-colab-hugging-face test-spot lint notebooks recordings benchmarks site

lab: $(VENV)/.lessons
	$(VENV)/bin/jupyter lab --ServerApp.root_dir=. notebooks/00_quickstart.ipynb $(LAB_OPTIONS)

# What to run before each commit: lint, types and the quick tests.
check: lint
	$(VENV)/bin/pytest -q -n auto -m 'not slow' --ignore tests/browser

# Two files at a time, with a thread each. The tests in a live Jupyter need both cores, and run alone.
IN_PAIRS := OMP_NUM_THREADS=1 $(VENV)/bin/pytest -n 2 --dist loadfile --no-loadscope-reorder
NBVAL := --nbval --nbval-current-env --nbval-cell-timeout=400 --ignore tests/release/files
test: $(VENV)/.local
	$(IN_PAIRS) $(NBVAL) -m 'not jupyter and not elsewhere' notebooks tests
	$(VENV)/bin/pytest -m 'jupyter and not elsewhere' tests/browser
	$(IN_PAIRS) --nbval-lax --nbval-current-env exercises --ignore exercises/solutions

# The tests that build other environments: Colab's versions, and Gradescope's.
COLAB_HF := .cache/colab-hugging-face
test-elsewhere: $(VENV)/.local $(COLAB_HF)/.ready
	$(MAKE) --jobs=2 --output-sync=target test-installs test-colab-hugging-face
	$(VENV)/bin/pytest -m 'elsewhere and jupyter' tests/browser $(NBCLASSIC_OPTIONS)

test-installs:
	$(IN_PAIRS) -m 'elsewhere and not jupyter' tests/browser tests/kit

test-colab-hugging-face:
	OMP_NUM_THREADS=1 PYTHONPATH=$(COLAB_HF) PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 \
		$(VENV)/bin/pytest tests/llm/test_local.py tests/llm/test_downloading.py tests/llm/test_default_model.py

# `test` has Spot from the spottl wheel. This repeats the LTL tests on conda-forge's build, and with none.
LTL_TESTS := tests/verify tests/planning/test_rules.py tests/ui/test_verification.py tests/test_examples.py
LTL_LESSONS := --nbval --nbval-current-env --nbval-cell-timeout=120 notebooks/0[89]*
test-spot: .cache/spot/.ready .cache/no-spot/.ready
	.cache/spot/bin/python -c 'import spot; print("Spot", spot.version())'
	micromamba run -p $(CURDIR)/.cache/spot python -m pytest -q $(LTL_TESTS) $(LTL_LESSONS)
	! .cache/no-spot/bin/python -c 'import spot' 2>/dev/null
	.cache/no-spot/bin/python -m pytest -q $(LTL_TESTS)

lint: $(VENV)/.dev
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy

# Saves fresh outputs in the lessons, and writes the students' exercises from the solutions.
notebooks: $(VENV)/.local
	$(VENV)/bin/python scripts/run_notebooks.py
	$(VENV)/bin/python scripts/make_exercises.py

# The website and the class sheets, in build/: make site [COURSE=../winter] [SOURCE=URL@TAG]
site: $(VENV)/.dev
	$(VENV)/bin/python -m gridlab_kit.site $${COURSE:+--course "$$COURSE"} $${SOURCE:+--source "$$SOURCE"}

# The peers get an environment of their own, as they pin other versions.
benchmarks:
	$(PYTHON) -m venv .cache/peers
	.cache/peers/bin/python -m pip install -q -r benchmarks/requirements.txt
	.cache/peers/bin/python benchmarks/speed.py
	.cache/peers/bin/python benchmarks/grading.py

# Records the lessons' model anew: make recordings MODEL=groq
recordings: $(VENV)/.dev
	$(VENV)/bin/python scripts/run_notebooks.py --record $(or $(MODEL),$(error Name a model: make recordings MODEL=groq)) $(RECORD_OPTIONS)

.cache/spot/.ready: environment.yml pyproject.toml
	micromamba create -q -y -p $(CURDIR)/.cache/spot -f environment.yml
	touch $@

.cache/no-spot/.ready: pyproject.toml
	$(PYTHON) -m venv .cache/no-spot
	.cache/no-spot/bin/python -m pip install -q -e '.[fol]' pytest
	touch $@

$(VENV)/bin/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "gridlab needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/.lessons: pyproject.toml requirements.txt | $(VENV)/bin/python
	$(VENV)/bin/python -m pip install -q -r requirements.txt
	touch $@

$(VENV)/.dev: $(VENV)/.lessons
	$(VENV)/bin/python -m pip install -q -e '.[dev,site]'
	touch $@

$(VENV)/.local: $(VENV)/.dev
	$(VENV)/bin/python -m pip install -q -e '.[local]'
	touch $@

# Colab's versions of Hugging Face's libraries, to put on the path ahead of the newest. Torch is shared.
$(COLAB_HF)/.ready: tests/colab-constraints.txt | $(VENV)/.local
	rm -rf $(COLAB_HF)
	$(VENV)/bin/python -m pip install -q --no-deps --target $(COLAB_HF) -c $< \
		transformers tokenizers huggingface_hub safetensors peft
	touch $@
