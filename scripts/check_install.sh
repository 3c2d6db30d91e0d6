#!/usr/bin/env bash
# Installs peerlode outside the checkout, from a wheel and from a git URL, and has each copy do the main job.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
uv=$checkout/.tools/bin/uv
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$uv" build --quiet --wheel --out-dir . "$checkout"
for source in "$scratch"/peerlode-*.whl "git+file://$checkout"; do
    rm -rf environment peerlode-data
    "$uv" venv --quiet --python "$checkout/.tools/bin/python" environment
    "$uv" pip install --quiet --python environment/bin/python -c "$checkout/requirements/run.txt" "$source"
    environment/bin/peerlode import "$checkout/examples/papers.jsonl"
    environment/bin/peerlode experts "coral bleaching" --limit 1 --format csv | grep "Marisol Quenneville"
done
