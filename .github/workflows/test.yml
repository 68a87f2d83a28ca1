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
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the tests run the released lessons
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
      - run: make lint
      - run: make test
      - run: make test-spot
