# conda env create && conda activate rockelm && pip install --no-build-isolation .
name: rockelm
channels: [conda-forge]
dependencies:
  - python>=3.11
  - cxx-compiler
  - cmake>=3.20
  - ninja
  - eigen>=3.4
  - pybind11>=2.13
  - scikit-build-core>=0.11
  - pip
  - numpy>=1.26
  - scipy>=1.11.4
  - scikit-learn>=1.6
  - pandas>=2.2
  - narwhals>=2.0.1
  - osqp>=1.0
  - threadpoolctl>=3.5
  - joblib>=1.3
  - tqdm>=4.60
