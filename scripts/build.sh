#!/usr/bin/env bash
# Installs what is missing and builds a release into build/, with the programs in build/bin/.
# Arguments go to CMake: scripts/build.sh -DPOYNTING_TESTS=ON
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source scripts/packages.sh

packages=(g++ cmake ninja-build libhwy-dev libeigen3-dev libspectra-dev libhdf5-dev libyaml-cpp-dev
  nlohmann-json3-dev libcli11-dev libfmt-dev libpng-dev zlib1g-dev libstb-dev fonts-dejavu-core
  libzip-dev libprotozero-dev libwxgtk3.2-dev libopenmpi-dev openmpi-bin libonnx-dev libprotobuf-dev
  libassimp-dev libpolyclipping-dev)
if [[ " $* " == *" -DPOYNTING_TESTS=ON "* ]]; then
  packages+=(libgtest-dev libgmock-dev librapidcheck-dev)
  if command -v nvcc >/dev/null || [[ -d /usr/local/cuda ]]; then packages+=(libboost-context-dev); fi
fi
ensure_packages "${packages[@]}"

generator=()
if [[ ! -f build/CMakeCache.txt ]] && command -v ninja >/dev/null; then generator=(-G Ninja); fi
if ! cmake -S . -B build "${generator[@]}" --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
  -DPOYNTING_TESTS=OFF "$@"; then
  echo "CMake failed. The build needs these packages, or their equivalents: ${packages[*]}" >&2
  exit 1
fi
# A login node has many more cores than one user has memory for.
cores=$(nproc)
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$((cores < 16 ? cores : 16))}"
