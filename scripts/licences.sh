#!/usr/bin/env bash
# Copies the licences of all that a binary of ours holds or loads into a folder, from Debian's packages.
#   scripts/licences.sh BINARY FOLDER
set -euo pipefail
binary=$1 folder=$2
compiled_in=(libcli11-dev libeigen3-dev libhwy-dev libprotozero-dev libspectra-dev libstb-dev nlohmann-json3-dev fonts-dejavu-core)

mkdir -p "$folder"
unknown=()
copy_for() { cp -L "/usr/share/doc/$1/copyright" "$folder/$1.txt" 2>/dev/null; }
for package in "${compiled_in[@]}"; do copy_for "$package" || unknown+=("$package"); done
while read -r library; do
  path=$(realpath "$library")
  # dpkg knows some files of /usr/lib by their older place, /lib.
  owner=$(dpkg-query --search "$path" "${path#/usr}" 2>/dev/null || true)
  copy_for "${owner%%:*}" || unknown+=("$library")
done < <(ldd "$binary" | awk '$2 == "=>" { print $3 }')

# Debian's notices only refer to the usual texts.
for text in /usr/share/common-licenses/*; do
  if grep -qsF "$text" "$folder"/*.txt; then cp -L "$text" "$folder"; fi
done
if ((${#unknown[@]} > 0)); then
  echo "No licence was found for these; add it before you pass the result on: ${unknown[*]}" >&2
fi
