#!/usr/bin/env bash
# Installs a wheel, and the last commit by its git address, on each supported Python, and uses
# each from another folder. Needs uv and micromamba on PATH.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
uv build -q --wheel -o . "$root"

python_of() {
  PYENV_VERSION=$1 "python$1" -c 'import sys; print(sys.executable)' 2>/dev/null && return
  local prefix=$root/.ci/tools/python$1
  [ -x "$prefix/bin/python" ] || micromamba create -q -y -p "$prefix" -c conda-forge "python=$1" >&2
  echo "$prefix/bin/python"
}

expect() {
  local wanted=$1 code=0
  shift
  "$@" >log 2>&1 || code=$?
  [ "$code" = "$wanted" ] || { cat log; echo "$* exited $code, not $wanted"; exit 1; }
}

use() {
  local gate=$1/bin/gate
  cp -r "$root/examples/support-bot" "$1/example"
  cd "$1/example"
  expect 0 "$gate" --help
  expect 0 "$gate" rehearse simulated-ratings.csv
  expect 3 "$gate" run --wait 0
  expect 0 "$gate" report --html
  expect 0 "$gate" init -c new/gate.yml
  expect 0 "$1/bin/python" "$root/.ci/build_page.py"
  cd "$scratch"
}

for version in 3.11 3.12 3.13; do
  python=$(python_of "$version")
  uv venv -q -p "$python" "wheel-$version"
  uv pip install -q -p "wheel-$version" ./*.whl
  use "$scratch/wheel-$version"

  # uv fetches the dependencies, which is quicker; pip builds and installs the package itself.
  uv venv -q --seed -p "$python" "git-$version"
  uv pip install -q -p "git-$version" -r "$root/pyproject.toml" --extra serve
  "git-$version/bin/pip" install -q "human-eval-gate[serve] @ git+file://$root"
  use "$scratch/git-$version"
  cd "git-$version/example"
  echo 'backend: {type: web}' >>gate.yml
  expect 3 ../bin/gate run --wait 1s
  cd "$scratch"
  echo "Python $version: the wheel and the git install both work"
done
