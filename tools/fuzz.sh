#!/usr/bin/env bash
# Builds the fuzzers, and runs each for some seconds. Usage: tools/fuzz.sh [SECONDS [NAME...]].
# By default it runs them all for a minute each. Their logs, and any input that fails, land in build/fuzz.
JOSTLE_FUZZ=$* exec "$(dirname "$0")/../run" test fuzz
