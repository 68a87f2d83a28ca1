# For conda, mamba or micromamba, on Linux or macOS. In this folder: conda env create -f environment.yml
name: gridlab
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - spot
  - pip
  - pip:
      - -e .[fol,library]
      - jupyterlab>=4
      - nbval>=0.11
