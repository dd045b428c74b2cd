#!/usr/bin/env bash
# Fuzzes the reader of .jostle files, and the solver behind it, under the address and undefined-behaviour
# sanitizers. Usage: tools/fuzz.sh [SECONDS]. Needs clang and libclang-rt-dev. What fails lands in build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."

flags=(-std=c++20 -O1 -g1 -ffp-contract=off -D_GLIBCXX_ASSERTIONS -DJOSTLE_ASSERTIONS -Iinclude -Isrc
  "-fsanitize=address,undefined,fuzzer-no-link" -fno-sanitize-recover=all
  -fno-sanitize=function) # with which clang 14 cannot compile a coroutine
rm -rf build/fuzz/objects
mkdir -p build/fuzz/{objects,corpus}
# Only what a recording can reach. The vector kernels have no branch on the input that is worth finding.
find src tests/fuzz -name '*.cpp' | grep -Ev '^src/(school|kit|preview)/' |
  xargs -P "$(getconf _NPROCESSORS_ONLN)" -I{} bash -c '
    grep -q foreach_target "$0" && set -- "$@" -fno-sanitize=all
    clang++ "$@" -c "$0" -o "build/fuzz/objects/${0//\//-}.o"' {} "${flags[@]}"
clang++ -fsanitize=address,undefined,fuzzer build/fuzz/objects/*.o -o build/fuzz/recording_fuzzer

cp tests/python/version-1.jostle build/fuzz/corpus
build/fuzz/recording_fuzzer -max_total_time="${1:-60}" -timeout=30 -malloc_limit_mb=64 -max_len=16384 \
  -verbosity=0 -print_funcs=0 -print_final_stats=1 -artifact_prefix=build/fuzz/ build/fuzz/corpus
