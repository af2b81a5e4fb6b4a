#!/usr/bin/env bash
# Tests and times the first visible GPU within MAX_SECONDS, the most telling parts first. Each part adds
# a line to results.txt as it ends, in $OUT or else gpu-results/. A checkout first builds the bundle.
#   PARTS="fdtd tests"   runs only these parts
#   TESTS='GpuFdtd*'     runs only these tests
#   BRIEF=1              takes tiny sizes, to try the script itself under the stand-in
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
if [[ ! -f $root/programs.tar.gz ]]; then
  "$root/scripts/gpu_bundle.sh"
  root=$root/build/gpu-bundle
fi
SECONDS=0
max_seconds=${MAX_SECONDS:-470}
if [[ ! $max_seconds =~ ^[1-9][0-9]*$ ]]; then
  echo "MAX_SECONDS is $max_seconds, which must be a whole number of seconds above 0" >&2
  exit 2
fi

# Each part, with the seconds after which it is stopped.
schedule=(self_check:60 published_step:60 pulse:60 fdtd:70 tests:150 burgers:50
  small_configs:40 bfloat16_step:40 published_step_on_cpu:30 pytorch_step:40 pulse_on_cpu:45
  fdtd_on_cpu:60 burgers_on_cpu:30 small_configs_on_cpu:40 compiled_pytorch_step:90 sanitizer:120)
for part in ${PARTS:-}; do
  [[ " ${schedule[*]}" == *" $part:"* ]] && continue
  echo "PARTS has $part, which is not one of: ${schedule[*]%:*}" >&2
  exit 2
done

tar -xzf "$root/programs.tar.gz" -C "$root"
results=${OUT:-$PWD/gpu-results}
mkdir -p "$results"
date "+== %F %T" >>"$results/results.txt"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export POYNTING_SOURCE_DIR=$root POYNTING_PROGRAMS=$root/build/bin XDG_CACHE_HOME=$scratch/cache TMPDIR=$scratch

# Where the machine has NVIDIA's libraries only as PyTorch's dependencies, those serve.
if folders=$(python3 -c 'import glob, nvidia; print(*(f for p in nvidia.__path__ for f in glob.glob(p + "/*/lib")), sep=":")' 2>/dev/null); then
  export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folders
fi

# Each test has a process of its own, so that a crash or a hang hides no other. Only failures keep a log.
one_test() {
  local log=$OUT/${1//\//_}.log outcome=passed
  timeout --foreground --kill-after 2 60 "$POYNTING_PROGRAMS/gpu_tests" "--gtest_filter=$1" >"$log" 2>&1 ||
    outcome="FAILED with status $?"
  if [[ $outcome == passed ]] && grep -q SKIPPED "$log"; then outcome=skipped; fi
  [[ $outcome == FAILED* ]] || rm "$log"
  echo "$1 $outcome"
}

tests() {
  # The processes share the cores, as OpenMP's threads spin while they wait for one that has none.
  local cores processes
  cores=$(nproc)
  processes=$((cores < 8 ? cores : 8))
  "$POYNTING_PROGRAMS/gpu_tests" --gtest_list_tests "--gtest_filter=${TESTS:-*}" |
    awk '/^[^ ]+\.( |$)/ { suite = $1 } /^  / { print suite $1 }' |
    OMP_NUM_THREADS=$((cores / processes)) xargs -r -n 1 -P "$processes" bash -c 'one_test "$@"' - |
    awk '{ print; fflush(); ++count[$2] }
         END { printf "%d passed, %d skipped, %d failed\n", count["passed"], count["skipped"], count["FAILED"]
               exit count["FAILED"] > 0 || count["passed"] == 0 }'
}

# Takes a tool, a program and its flags. So short a run fails its checks, and ends with status 3.
sanitize() {
  compute-sanitizer --tool "$1" --target-processes all --error-exitcode 1 "$POYNTING_PROGRAMS/maxwell_$2" \
    --device GPU --output "$TMPDIR/$1_$2" "${@:3}" 2>&1 | tee "$TMPDIR/report" || (($? == 3))
}

sanitizer() {
  if [[ -n ${BRIEF:-} ]] || ! command -v compute-sanitizer >/dev/null; then
    echo "skipped: a brief check, or no compute-sanitizer" && return
  fi
  local train=(--config "$POYNTING_SOURCE_DIR/configs/pulse_deep.yaml" --set 'training={steps: 3}'
    --set 'solver.points={interior: 256}' --set evaluation=null)
  local simulate=(--config "$POYNTING_SOURCE_DIR/configs/microstrip_filter.yaml" --set solver.steps=32)
  if ! { sanitize memcheck train "${train[@]}" && sanitize racecheck train "${train[@]}" &&
    sanitize memcheck simulate "${simulate[@]}"; }; then
    grep -q 'Device not supported' "$TMPDIR/report" || return
    echo "skipped: compute-sanitizer does not support this machine" && return
  fi
  echo "memcheck and racecheck found nothing"
}
export -f one_test tests sanitize sanitizer

failed=() finished=0
for entry in "${schedule[@]}"; do
  part=${entry%:*} limit=${entry#*:} left=$((max_seconds - SECONDS)) status=0
  [[ " ${PARTS:-$part} " == *" $part "* ]] || continue
  case $part in
    tests | sanitizer) command=(bash -o pipefail -c "$part") ;;
    *_on_cpu) command=(python3 "$root/benchmarks/gpu_speed.py" "${part%_on_cpu}" --device CPU ${BRIEF:+--brief}) ;;
    *) command=(python3 "$root/benchmarks/gpu_speed.py" "$part" ${BRIEF:+--brief}) ;;
  esac
  # A part that is run alone has all the time.
  if [[ ${PARTS:-} == "$part" ]] || ((left < limit)); then limit=$left; fi
  outcome="not run, for lack of time"
  if ((limit > 0)); then
    OUT=$results timeout --kill-after 2 "$limit" "${command[@]}" >"$results/$part.log" 2>&1 </dev/null || status=$?
    outcome=$(tail -n 1 "$results/$part.log")
    if ((status == 0)); then finished=$((finished + 1)); fi
  fi
  if ((status == 124 && limit == left)) && ! grep -q ' FAILED' "$results/$part.log"; then
    outcome="cut short, for lack of time"
  elif ((status != 0)); then
    if ((status == 124)); then outcome="stopped after $limit s"; fi
    outcome="FAILED: $outcome"
    failed+=("$part")
  fi
  printf '%3d s  %-22s %s\n' "$SECONDS" "$part" "$outcome" | tee -a "$results/results.txt"
done

if ((${#failed[@]} > 0)); then
  echo "Failed: ${failed[*]}. The logs are in $results" >&2
  exit 1
fi
if ((finished == 0)); then
  echo "No part has run to its end. The logs are in $results" >&2
  exit 1
fi
echo "No part that ran to its end has failed. The logs are in $results"
