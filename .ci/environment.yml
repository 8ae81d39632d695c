# The linters of Python and shell scripts that .ci/run uses.
name: pleat-lint
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mypy
  - ruff
  - shellcheck
