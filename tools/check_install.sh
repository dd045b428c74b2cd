#!/usr/bin/env bash
# Installs Jostle as its users do, outside the checkout, and runs what was installed.
# Usage: tools/check_install.sh [wheel] [git] [cmake]; by default all. `git` installs the last commit.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

run_demo() {
  "$python" -m venv "$1"
  "$1/bin/pip" install --quiet "$2"
  "$1/bin/jostle" demo -o "$1/out"
  "$1/bin/jostle" check "$1/out/dressing.usdc"
  test -s "$1/out/placing.png" && test -s "$1/out/schooling.gif"
}

check_wheel() {
  "$python" -m pip wheel --quiet --no-deps --wheel-dir wheels "$root"
  run_demo from_wheel wheels/jostle-*.whl
}

check_git() { run_demo from_git "git+file://$root@$(git -C "$root" rev-parse HEAD)"; }

check_cmake() {
  cmake -S "$root" -B engine -DCMAKE_BUILD_TYPE=Release --log-level=WARNING
  cmake --build engine -j "$(getconf _NPROCESSORS_ONLN)" >/dev/null
  cmake --install engine --prefix prefix >/dev/null
  rm -r engine
  cmake -S "$root/examples/cpp" -B example -DCMAKE_PREFIX_PATH="$work/prefix" --log-level=WARNING
  cmake --build example >/dev/null
  example/slide
}

(($#)) || set -- wheel git cmake
for part; do
  echo "== $part"
  "check_$part"
done
