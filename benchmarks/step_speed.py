"""Times a step of the published pulse recipe, and variations of it, and prints Markdown."""

from __future__ import annotations

import argparse
import statistics
import sys
from typing import Any

from runs import (
    PEERS,
    ROOT,
    benchmark_program,
    is_installed,
    json_from,
    print_heading,
    print_row,
    train,
)

FRAMEWORKS = {
    "torch-eager": ["torch"],
    "torch-compile": ["torch"],
    "jax": ["jax", "optax"],
    "jax-hand": ["jax", "optax"],
}
# (width, depth, activation); the first is the recipe's own.
NETWORKS = (
    (64, 5, "sine"),
    (32, 8, "sine"),
    (100, 2, "sine"),
    (128, 3, "tanh"),
    (64, 5, "silu"),
    (64, 5, "gelu"),
)
# Other tenants of a shared host slow some runs, so the networks take turns.
ROUNDS = 5


def step_flop(width: int, depth: int) -> float:
    """The matrix products of a step: three for each weight, point and channel.

    Three groups of 8,192 points carry a value and three derivatives, and two a value alone.
    """
    weights = 4 * (3 * width + depth * width * width + width * 3)
    return 2.0 * 3 * weights * 8192 * (3 * 4 + 2)


def time_ours(network: tuple[int, int, str], threads: int | None = None) -> dict[str, Any]:
    width, depth, activation = network
    changes = [f"solver.network.width={width}", f"solver.network.depth={depth}"]
    changes += [f"solver.network.activation={activation}", "training.steps=11", "evaluation=null"]
    return train(ROOT / "configs/pulse_published.yaml", changes, threads)


def fma_peak() -> float:
    """The processor's peak in GFLOPS, on all threads."""
    return float(json_from(benchmark_program("fma_peak"))["gflops"])


def time_experts() -> None:
    """Compares eight experts, of which two are on, with a sum of as many subnets."""
    networks = {
        "8 experts, 2 on": "type: experts, experts: 8, top: 2",
        "all of them": f"type: multiscale, scales: {[1] * 9}",
    }
    print_heading("config", *(f"{name} (ms)" for name in networks), "ratio")
    for config, sizes, steps in (
        ("published", "width: 64, depth: 5", 8),
        ("deep", "width: 32, depth: 3", 200),
    ):
        sparse, dense = (
            min(
                train(
                    ROOT / f"configs/pulse_{config}.yaml",
                    [
                        f"solver.network={{{kind}, {sizes}}}",
                        f"training={{steps: {steps}, optimizer: {{type: adam}}}}",
                        "evaluation=null",
                    ],
                )["step_ms"]
                for _ in range(2)
            )
            for kind in networks.values()
        )
        print_row(
            f"pulse_{config}, {sizes}", f"{sparse:.3g}", f"{dense:.3g}", f"{sparse / dense:.0%}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skip-frameworks", action="store_true", help="no PyTorch and JAX")
    args = parser.parse_args()

    peaks, rounds = [], []
    for _ in range(ROUNDS):
        peaks.append(fma_peak())
        rounds.append([time_ours(network) for network in NETWORKS])
    peak = max(peaks)
    ours = min((runs[0] for runs in rounds), key=lambda run: run["step_ms"])
    print(f"{ours['hardware']}; FMA peak in GFLOPS: {peak}")
    print_heading("width", "depth", "activation", "fastest step (ms)", "of peak", "the median")
    for network, runs in zip(NETWORKS, zip(*rounds, strict=True), strict=True):
        times = [run["step_ms"] for run in runs]
        at_peak = step_flop(*network[:2]) / peak / 1e6
        fractions = (f"{at_peak / time:.0%}" for time in (min(times), statistics.median(times)))
        print_row(*network, round(min(times)), *fractions)
    time_experts()

    def compare(name: str, run: dict[str, Any]) -> None:
        ratio = f"{run['step_ms'] / ours['step_ms']:.2f}"
        first = f"{run['first_step_s']:.1f}"
        print_row(name, round(run["step_ms"]), ratio, round(run["peak_mib"]), first)

    print_heading("", "step (ms)", "relative", "memory (MiB)", "first step (s)")
    compare("Poynting", ours)
    compare("Poynting, one thread", time_ours(NETWORKS[0], threads=1))
    for peer, modules in FRAMEWORKS.items():
        if not args.skip_frameworks and is_installed(*modules):
            compare(peer, json_from(sys.executable, PEERS / "pinn_step.py", peer))


if __name__ == "__main__":
    main()
