#!/usr/bin/env bash
# Fuzzes the reader of .jostle files, and the solver behind it, under the address and undefined-behaviour
# sanitizers. Usage: tools/fuzz.sh [SECONDS]. Needs clang and libclang-rt-dev. What fails lands in build/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."

flags="-O1 -g1 -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined -fno-sanitize-recover=all"
cmake -S . -B build/fuzz -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_COMPILER=clang++ \
  -DCMAKE_CXX_FLAGS="$flags -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp"
cmake --build build/fuzz --target jostle -j "${JOBS:-$(getconf _NPROCESSORS_ONLN)}"
# shellcheck disable=SC2086
clang++ -std=c++20 $flags -fsanitize=fuzzer -Iinclude -Isrc tests/fuzz/recording_fuzzer.cpp \
  build/fuzz/libjostle.a -o build/fuzz/recording_fuzzer

mkdir -p build/fuzz/corpus
cp tests/python/version-1.jostle build/fuzz/corpus
build/fuzz/recording_fuzzer -max_total_time="${1:-60}" -timeout=30 -malloc_limit_mb=64 -max_len=16384 \
  -verbosity=0 -print_final_stats=1 -artifact_prefix=build/fuzz/ build/fuzz/corpus
