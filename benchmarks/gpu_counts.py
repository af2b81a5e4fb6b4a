"""Counts the GPU's work in a step of each shipped maxwell_train config, and prints Markdown.

The counts come from the host stand-in, set up as an H100.
"""

from __future__ import annotations

import argparse
import os
import tempfile
from pathlib import Path
from typing import Any

from runs import ROOT, benchmark_program, json_from, print_heading, print_row

CONFIGS = sorted(ROOT.glob("configs/pulse*.yaml")) + sorted(ROOT.glob("configs/gallery/*.yaml"))


def counts_of(config: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        return json_from(benchmark_program("gpu_counts"), folder, config)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("configs", nargs="*", type=Path, default=CONFIGS)
    configs = parser.parse_args().configs
    paths = (str(ROOT / "build/tests/stand_in"), os.environ.get("LD_LIBRARY_PATH"))
    os.environ["LD_LIBRARY_PATH"] = ":".join(filter(None, paths))
    os.environ["POYNTING_STAND_IN"] = "multiprocessors=132,memory_mib=81920"
    print_heading(
        "config",
        "network",
        "launches",
        "operations (10⁶)",
        "bytes (10⁶)",
        "downloads between reports",
        "waits between reports",
    )
    for config in configs:
        counts = counts_of(config)
        launches, operations, size = (
            counts[name] / counts["steps"] for name in ("launches", "operations", "bytes")
        )
        # A report itself takes one download and one wait.
        between = (f"{counts[name] / counts['reports'] - 1:.0f}" for name in ("downloads", "waits"))
        print_row(
            f"`{config.stem}`",
            counts["network"],
            f"{launches:,.0f}",
            f"{operations / 1e6:,.0f}",
            f"{size / 1e6:,.0f}",
            *between,
        )


if __name__ == "__main__":
    main()
