#!/usr/bin/env bash
# Builds Poynting with its tests and runs them. Arguments go to ctest: scripts/test.sh -L autodiff
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
scripts/build.sh -DPOYNTING_TESTS=ON
exec ctest --test-dir build --output-on-failure --no-tests=error "$@"
