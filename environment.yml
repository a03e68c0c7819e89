# conda env create -f environment.yml && conda activate ascendlab && ascendlab lab
name: ascendlab
channels:
  - conda-forge
  - nodefaults
dependencies:
  # C++ programs need libpython. From 3.15 on, conda-forge's python does not bring it.
  - python>=3.10,<3.15
  - cxx-compiler
  - cmake
  - gdb
  - make
  - jupyterlab>=4.0
  - numpy>=1.26
  - matplotlib-base>=3.8
  - ipywidgets>=8.1
  - pip
  - pip:
      - -e .[test]
