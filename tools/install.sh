# Sourced by ./run: installs what a command needs, and nothing that is already there.

# need PACKAGE...: Debian's or Ubuntu's packages. Elsewhere, says what to install and hopes it is there.
need() {
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If the next step fails, install your system's versions of: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || fail "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    "${missing[@]}" >/dev/null
}

# The compiler, and a virtual environment with the Python tools.
need_basics() {
  need g++ cmake ninja-build libhwy-dev python3-dev python3-venv
  [[ -x .venv/bin/python ]] || python3 -m venv .venv
  need_requirements requirements-dev.txt
}

# need_requirements FILE: what it lists, in the virtual environment.
need_requirements() {
  cmp -s "$1" ".venv/$1" && return
  .venv/bin/python -m pip install -q --disable-pip-version-check -r "$1" && cp "$1" ".venv/$1"
}

# What builds and checks the files that are shipped.
need_shipping() {
  need_basics
  need_requirements requirements-package.txt
}

# What Blender's own Linux builds load, even with no window.
need_blender_libraries() {
  need libgl1 libgomp1 libice6 libsm6 libx11-6 libxext6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1
}

# install_package BUILD_FOLDER [PIP_OPTION...]: builds the package as a user's pip would.
install_package() {
  .venv/bin/python -m pip install -q --disable-pip-version-check --no-build-isolation --no-deps \
    --config-settings=build-dir="$1" "${@:2}" .
  cp "$1/python/_engine.pyi" python/jostle # for mypy and editors
}

need_package() {
  need_basics
  echo "Building the package"
  install_package build/wheel
}

# build_addon FOLDER [OPTION...]: the add-on and its zips, for the Blender that is installed.
build_addon() {
  local its_python
  its_python=$(blender=$(command -v blender) && PATH=/usr/bin:/bin "$blender" -b --factory-startup \
    --python-expr 'import sys; print("python:", sys.executable)' 2>/dev/null | sed -n 's/^python: //p')
  .venv/bin/python tools/package.py --python "$its_python" -o "$1" --scripts "$1" "${@:2}" >/dev/null
}

# need_addon [OPTION...]: Blender, and the add-on for it in build/blender.
need_addon() {
  need_basics
  need blender python3-numpy
  build_addon build/blender "$@"
}

# configure PRESET [OPTION...]
configure() {
  need_basics
  need libgtest-dev libgmock-dev libfcl-dev libbullet-dev
  cmake --preset "$@" --log-level=WARNING >/dev/null
}

# build PRESET TARGET...: prints only the compiler's messages.
build() { cmake --build --preset "$1" -j "$jobs" --target "${@:2}" | sed -E '/^(\[[0-9]+\/[0-9]+\]|ninja: no work)/d'; }

# need_peers FOLDER: Rapier, and Jolt with its side of the benchmarks in FOLDER. The benchmarks run without a peer
# that cannot be had, and say so.
need_peers() {
  need_requirements requirements-bench.txt || true
  PYTHONPATH=tools .venv/bin/python -c \
    'from shipping import conda; conda.environment("jolt", "jolt-physics=5.5", dependencies=False)' || return 0
  cmake -S benchmarks/jolt -B build/jolt -G Ninja --log-level=WARNING -DCMAKE_PREFIX_PATH="$PWD/build/conda/jolt" \
    -DCMAKE_LIBRARY_OUTPUT_DIRECTORY="$1" >/dev/null
  cmake --build build/jolt -j "$jobs" -- --quiet
}
