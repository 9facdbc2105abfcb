#!/usr/bin/env bash
# Installs the Label Studio server that the tests marked label_studio start. Needs uv on PATH.
set -euo pipefail

version=1.23.2
venv="$(cd "$(dirname "$0")" && pwd)/tools/label-studio"

if [ "$(cat "$venv/installed" 2>/dev/null)" = "$version $venv" ]; then
  exit 0
fi
uv venv --quiet --clear --python '>=3.11,<3.14' "$venv"
uv pip install --quiet --python "$venv/bin/python" "label-studio==$version"
echo "$version $venv" > "$venv/installed"
