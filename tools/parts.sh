# Sourced by ./run after tools/install.sh: the parts of ./run test, which docs/testing.md describes.
#
# plan_PART installs and configures what a part needs, and lists its steps. Those run side by side, each as the
# function step_NAME, so two steps that write to one folder must be put in order.

# The package and the add-on with the checked engine inside. Only the tests look here.
checked=$PWD/build/checked

# run_tests PART...
run_tests() {
  local part steps=() is_clean=
  for part; do declare -F "plan_$part" >/dev/null || fail "there are no tests called $part"; done
  [[ -e build || -e .venv ]] || is_clean=1
  need_basics
  local installing=$SECONDS
  for part; do "plan_$part"; done
  exec "$python" tools/side_by_side.py --spent "$SECONDS" ${is_clean:+--installing "$installing"} "${steps[@]}"
}

# step NAME [EARLIER...]: lists a step, to run once those of the earlier ones that are listed have passed.
step() { steps+=("$*"); }

# What the parts share: one optimised engine with assertions, its Python package, and the judges, which
# are never sanitized.

configure_dev() {
  [[ ${has_dev-} ]] || configure dev
  has_dev=1
}

step_library() { build dev jostle; }

# configure_sanitized PRESET
configure_sanitized() {
  need clang libclang-rt-dev
  configure_dev
  configure "$1" -DJOSTLE_PREBUILT_ORACLE="$PWD/build/dev/tests/support/libjostle_oracle.a" \
    -DJOSTLE_PREBUILT_JUDGE="$PWD/build/dev/tests/engine/soak/libjostle_judge.a"
  step oracle library
}

step_oracle() { build dev jostle_oracle jostle_judge; }

list_package() {
  configure_dev
  step library
  step package library
}

step_package() {
  rm -rf "$checked/site"
  install_package "$checked/wheel" --target "$checked/site" --config-settings=cmake.define.JOSTLE_WERROR=ON \
    --config-settings=cmake.define.JOSTLE_PREBUILT_ENGINE="$PWD/build/dev/libjostle.a"
}

# The parts that run by default.

plan_lint() {
  need clang-format clang-tidy
  list_package
  step lint package # which writes the engine's type stub
  step tidy
}

step_lint() {
  local status=0
  cpp_files | xargs clang-format --dry-run --Werror || status=1
  "$python" -m ruff format --check . || status=1
  "$python" -m ruff check . || status=1
  "$python" -m mypy || status=1
  "$python" tools/layers.py || status=1
  "$python" tools/same_bits.py || status=1
  return $status
}

# No step waits for clang-tidy, so it takes only the time that the others leave, and keeps every core busy at the
# end. What needs Maya's headers is left to the part called maya, and Jolt's headers come only with ./run bench.
step_tidy() {
  cpp_files | grep '\.cpp$' | grep -Ev '^(hosts|tests)/maya/(plugin|standin)/|^benchmarks/jolt/' |
    xargs nice -n 19 "$python" tools/tidy.py build/dev
}

plan_engine() {
  configure_dev
  step library
  step oracle library
  step engine library oracle
}

step_engine() { run_ctest dev; }

plan_sanitize() {
  configure_sanitized sanitize
  step sanitize oracle
}

step_sanitize() { run_ctest sanitize; }

run_ctest() {
  build "$1" jostle_all_tests
  # Of the tests that pass, only the count is shown.
  ctest --preset "$1" -j "$jobs" | grep -Ev '^ *Start +[0-9]+: | Passed +[0-9.]+ sec$'
}

# run_tests_of PRESET COMMAND...: every test in one process.
run_tests_of() {
  build "$1" jostle_tests
  "${@:2}" --gtest_brief=1
}

plan_threads() {
  configure_sanitized threads
  step threads oracle
}

# The long seeded runs are left to the other parts: their scenes and schools are too small to use threads.
step_threads() {
  # The sanitizer cannot start where addresses are as random as newer kernels make them.
  local steady=(setarch "$(uname -m)" --addr-no-randomize)
  "${steady[@]}" true 2>/dev/null || steady=()
  run_tests_of threads "${steady[@]}" build/threads/tests/engine/jostle_tests --gtest_filter=-'SchoolSoak*:Drag.*'
}

plan_python() {
  list_package
  step python package
}

step_python() { PYTHONPATH=$checked/site PATH=$PWD/.venv/bin:$PATH "$python" -m pytest -q; }

plan_usd() { step usd; }

# The USD that Maya 2025 ships needs an older Python than Debian's, and only micromamba can bring that.
step_usd() {
  if command -v micromamba >/dev/null; then
    "$python" tools/older_usd.py
  else
    echo "Skipped: the tests on USD 23.11 need micromamba on PATH."
  fi
}

plan_blender() {
  need blender python3-numpy xvfb xauth libgl1-mesa-dri libegl1
  list_package
  step blender package
}

step_blender() {
  build_addon "$checked/blender" --module "$checked"/site/jostle/_engine*.so
  JOSTLE_ZIPS=${JOSTLE_ZIPS:-$checked/blender} "$python" -m pytest -q -p no:cacheprovider tests/blender
}

# The parts that run only by name.

plan_install() {
  need git
  step install
}

step_install() { tools/check_install.sh; }

plan_fuzz() {
  need clang libclang-rt-dev
  need_requirements requirements-fuzz.txt
  configure fuzz
  list_package
  step fuzzer
  step fuzz fuzzer package
}

step_fuzzer() { build fuzz engine_fuzzer; }

# tools/fuzz.sh sets the seconds and the names.
step_fuzz() {
  local arguments
  read -ra arguments <<<"${JOSTLE_FUZZ:-}"
  PYTHONPATH=$checked/site "$python" tests/fuzz/campaign.py "${arguments[@]}"
}

plan_clang() {
  need clang
  configure clang
  step clang
}

step_clang() {
  build clang _engine jostle_all_tests
  run_tests_of clang build/clang/tests/engine/jostle_tests
}

# The parts that try what is shipped. They build it into $shipped, one target at a time.

shipped=$PWD/build/shipped

ship() { "$python" tools/package.py --target "$1" -o "$shipped/$1/dist" --scripts "$shipped/$1" >/dev/null; }

# run_engine_tests TARGET PROGRAM EMULATOR...
run_engine_tests() {
  "$python" tools/engine_tests.py "$1" /usr/src/googletest >/dev/null
  "${@:3}" "$shipped/$1/tests/tests/engine/$2" --gtest_brief=1
}

plan_windows() {
  need_shipping
  need googletest wine wine64
  step ship_windows
  step windows_engine ship_windows
  step windows ship_windows
}

step_ship_windows() { ship windows-x64; }

step_windows_engine() {
  run_engine_tests windows-x64 jostle_tests.exe \
    env WINEPREFIX="$shipped/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' wine
}

step_windows() { "$python" tools/try_dist.py --wine "$shipped/windows-x64/dist" wheel blender; }

plan_linux() {
  need_shipping
  need_blender_libraries
  step linux ship_windows # which builds in the same folders
}

step_linux() {
  ship linux-x64
  "$python" tools/try_dist.py "$shipped/linux-x64/dist" wheel blender
}

plan_processors() {
  need_shipping
  need googletest qemu-user libc6-arm64-cross
  step arm ship_windows linux # which may be installing Highway
  configure_dev
  step library
  step oracle library
  step old_x86 oracle engine
}

step_arm() { run_engine_tests linux-arm64 jostle_tests qemu-aarch64 -L /usr/aarch64-linux-gnu; }

# These two processors get the SSE4 kernels and the portable ones.
step_old_x86() {
  build dev jostle_tests
  local processor
  for processor in Westmere core2duo; do
    qemu-x86_64 -cpu $processor build/dev/tests/engine/jostle_tests --gtest_brief=1 --gtest_filter='Digest*'
  done
}

plan_workflow() { step workflow; }

step_workflow() { "$python" tools/check_workflows.py; }
