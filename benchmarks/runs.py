"""What the benchmarks share: running programs, and printing tables."""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent


def train(
    config: Path, changes: Sequence[str], threads: int | None = None, device: str = "CPU"
) -> dict[str, Any]:
    """The run's summary, and under `first_step_s` the time from launch to the end of step 1."""
    environment = os.environ | ({"OMP_NUM_THREADS": str(threads)} if threads else {})
    with tempfile.TemporaryDirectory() as folder:
        command = [
            str(ROOT / "build/bin/maxwell_train"),
            f"--config={config}",
            f"--output={folder}",
            f"--device={device}",
        ]
        command += [f"--set={change}" for change in changes]
        start = time.perf_counter()
        with subprocess.Popen(
            command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as process:
            lines = [(time.perf_counter() - start, line) for line in process.stderr or ()]
        if process.returncode != 0:
            raise SystemExit("".join(line for _, line in lines))
        summary: dict[str, Any] = json.loads((Path(folder) / "summary.json").read_text())
    return summary | {"first_step_s": next(at for at, line in lines if " step 1 " in line)}


def run_program(name: str, config: Path, output: Path, *flags: str) -> dict[str, Any]:
    """Gives the summary of maxwell_simulate or maxwell_optimize."""
    command = [ROOT / "build/bin" / name, f"--config={config}", f"--output={output}", "--overwrite"]
    process = subprocess.run([*map(str, command), *flags], capture_output=True, text=True)
    if process.returncode != 0:
        raise SystemExit(process.stderr)
    summary: dict[str, Any] = json.loads((output / "summary.json").read_text())
    return summary


def benchmark_program(name: str) -> Path:
    program = ROOT / "build/benchmarks" / name
    if not program.exists():
        raise SystemExit(f"{program} is missing; run scripts/build.sh -DPOYNTING_TESTS=ON")
    return program


def json_from(*command: str | Path) -> dict[str, Any]:
    """The last line of JSON that a program prints."""
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    result: dict[str, Any] = json.loads(
        [line for line in output.splitlines() if line.startswith("{")][-1]
    )
    return result


def print_row(*cells: object) -> None:
    """One row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))
