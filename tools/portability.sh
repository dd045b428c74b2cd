# Sourced by ./run after tools/install.sh: the engine's tests under other compilers and systems.

# Every test in one process, since each start of a process under Wine costs about a second.
run_tests_of() {
  cmake --build --preset "$1" --target jostle_tests -j "$(getconf _NPROCESSORS_ONLN)"
  "${@:2}" --gtest_brief=1
}

test_clang() {
  need clang
  configure clang
  run_tests_of clang build/clang/tests/engine/jostle_tests
}

test_threads() {
  configure threads
  # The sanitizer cannot start where addresses are as random as newer kernels make them.
  local steady=(setarch "$(uname -m)" --addr-no-randomize)
  "${steady[@]}" true 2>/dev/null || steady=()
  run_tests_of threads "${steady[@]}" build/threads/tests/engine/jostle_tests
}

# Highway's headers and GoogleTest, where MinGW finds them without seeing the rest of /usr/include.
need_mingw_root() {
  need cmake ninja-build libhwy-dev googletest g++-mingw-w64-x86-64-posix wine wine64
  local root=$PWD/build/mingw-root
  mkdir -p "$root/include"
  ln -sfn /usr/include/hwy "$root/include/hwy"
  [[ -f $root/lib/libgmock.a ]] && return
  cmake -S /usr/src/googletest -B build/mingw-googletest -G Ninja --log-level=WARNING \
    --toolchain "$PWD/cmake/mingw.cmake" -DCMAKE_INSTALL_PREFIX="$root" -DCMAKE_INSTALL_LIBDIR=lib >/dev/null
  cmake --build build/mingw-googletest --target install >/dev/null
}

# FCL has no MinGW package, so tests/support/plain_oracle.cpp is the judge there.
test_windows() {
  need_mingw_root
  cmake --preset mingw --log-level=WARNING >/dev/null
  run_tests_of mingw env WINEPREFIX="$PWD/build/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml=' \
    wine build/mingw/tests/engine/jostle_tests.exe
}
