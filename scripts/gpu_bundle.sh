#!/usr/bin/env bash
# Builds Poynting with CUDA and packs build/gpu-bundle/, a folder that can be carried to a machine with
# a GPU. There its scripts/gpu_check.sh needs no compiler and installs nothing.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
scripts/build.sh -DPOYNTING_TESTS=ON -DPOYNTING_CUDA=ON

bundle=build/gpu-bundle
rm -rf "$bundle"
mkdir -p "$bundle"/{build/bin,lib,libexec}
cp -r --parents configs benchmarks/{runs,gpu_speed,peers/pinn_step}.py \
  scripts/gpu_check.sh "$bundle"
for program in build/bin/maxwell_{train,simulate,optimize,predict} build/tests/gpu/gpu_tests; do
  name=$(basename "$program")
  strip -o "$bundle/libexec/$name" "$program"
  # All libraries but the C library's own, which must be those of the machine's loader.
  ldd "$program" | awk '$2 == "=>" && $1 !~ /^lib(c|m|mvec|dl|rt|pthread|resolv)\.so/ { print $3 }' |
    xargs cp -L -t "$bundle/lib"
  cat >"$bundle/build/bin/$name" <<'EOF'
#!/bin/sh
root=$(dirname "$0")/../..
LD_LIBRARY_PATH=$root/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} exec "$root/libexec/${0##*/}" "$@"
EOF
  chmod +x "$bundle/build/bin/$name"
done
tar -czf "$bundle/programs.tar.gz" -C "$bundle" --remove-files lib libexec

mib=$(du -sm --apparent-size "$bundle" | cut -f 1)
echo "$bundle takes $mib MiB. On a machine with a GPU, run $bundle/scripts/gpu_check.sh"
if ((mib >= 64)); then
  echo "It is meant to stay under 64 MiB." >&2
  exit 1
fi
