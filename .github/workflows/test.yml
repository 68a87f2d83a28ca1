name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest # has Chrome
    timeout-minutes: 45
    env:
      GRIDLAB_TEST_NEEDS_TOOLS: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v3
      - run: make lint
      - run: make test
      - run: make test-elsewhere
      - run: make test-spot
