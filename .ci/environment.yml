# The linters that .ci/run uses.
name: pleat-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
  - mypy
  - ruff
  - shellcheck
