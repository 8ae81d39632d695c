#!/usr/bin/env bash
# Trains a tiny model on the bundled structures, then evaluates, predicts and exports with it.
# usage: run.sh [FOLDER [key=value...]], with pleat on PATH. ./run demo calls this.
set -euo pipefail

demo=$(dirname "${BASH_SOURCE[0]}")
out=${1:-runs/demo-$(date +%Y%m%d-%H%M%S)}

show() {
  printf '\n$ %s\n' "$*" >&2
  "$@"
}

show pleat train "$(realpath "$demo/../../configs/demo.yaml")" --out "$out/run" "${@:2}"
show pleat eval --weights "$out/run" --data "$demo/data" --out "$out/scores" >/dev/null # It is summary.json.
echo "See $out/scores/report.html, and $out/run/report.html for the training." >&2
echo "The validation chains are close relatives of training chains: these scores show that" \
  "training works, not that the model can fold new proteins." >&2
show pleat predict "$demo/data/query.a3m" --weights "$out/run" --out "$out/models"
show pleat export "$out/run" --out "$out/weights.safetensors"
