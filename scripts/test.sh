#!/usr/bin/env bash
# Builds Poynting with its tests and runs them. Arguments go to ctest: scripts/test.sh -L autodiff
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
scripts/build.sh -DPOYNTING_TESTS=ON
export GOMP_SPINCOUNT=${GOMP_SPINCOUNT:-2000}  # Keeps the tests quick on a busy machine.
exec ctest --test-dir build --output-on-failure --no-tests=error --parallel 2 "$@"
