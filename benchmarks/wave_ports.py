"""Wave ports and the mode solver against mode matching and formulas, on default grids.

python3 benchmarks/wave_ports.py irises modes optimizer
python3 benchmarks/wave_ports.py --converter FILE.npy    # pixels of 0 and 1, 1.6 µm wide
"""

from __future__ import annotations

import argparse
import json
import tempfile
import time
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from runs import ROOT, execute, print_heading, print_row, run_program

C, Z0 = 299_792_458.0, 376.730313668
WIDTH, HEIGHT = 22.86e-3, 10.16e-3
IRIS = ROOT / "configs/waveguide_iris.yaml"
CONVERTER = ROOT / "configs/mode_converter.yaml"
Complex = NDArray[np.complex128]


def simulate(config: Path, *changes: str) -> tuple[dict[str, Any], float]:
    """The datasets, with the summary's entries, and the seconds from launch to exit."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        flags = [f"--set={change}" for change in changes]
        found = run_program("maxwell_simulate", config, Path(folder), *flags)
        seconds = time.perf_counter() - start
        with h5py.File(Path(folder) / "fields.h5") as file:
            for group in {"sparameters", "modes"} & set(file):
                for name, values in file[group].items():
                    if isinstance(values, h5py.Dataset):
                        found[f"{group}/{name}"] = values[()]
    return found, seconds


def complex_of(pairs: NDArray[np.float64]) -> Complex:
    return np.asarray(pairs[..., 0] + 1j * pairs[..., 1])


def iris_by_mode_matching(frequency: float, gap: float, thickness: float, reach: float) -> Complex:
    """S11 and S21 of a centred inductive iris, at planes `reach` from its middle."""
    inner = np.arange(1, 200, 2) * np.pi / gap
    outer = np.arange(1, 200 * WIDTH / gap, 2) * np.pi / WIDTH
    k = 2 * np.pi * frequency / C
    gamma, decay = np.sqrt(outer**2 - k**2 + 0j), np.sqrt(inner**2 - k**2 + 0j)
    # The overlaps of the two guides' cosines across the gap.
    sums, differences = outer[:, None] + inner, outer[:, None] - inner
    overlaps = np.sinc(sums * gap / (2 * np.pi)) + np.sinc(differences * gap / (2 * np.pi))
    overlaps *= np.sqrt(gap / WIDTH)
    reflections = []
    for power in (1, -1):  # a magnetic and an electric wall in the middle of the iris
        load = np.diag(decay * np.tanh(decay * thickness / 2) ** power)
        matrix = overlaps.T @ (gamma[:, None] * overlaps) + load
        reflections.append(overlaps[0] @ np.linalg.solve(matrix, 2 * gamma[0] * overlaps[0]) - 1)
    even, odd = reflections
    delay = np.exp(-gamma[0] * (2 * reach - thickness))
    return np.asarray(delay * np.array([even + odd, even - odd]) / 2)


def guide_of(reach: float) -> list[str]:
    changes = [f"problem.domain.coord_min[2]={-reach}", f"problem.domain.coord_max[2]={reach}"]
    for port, place in enumerate((-reach, reach)):
        changes += [f"problem.ports[{port}].{corner}[2]={place}" for corner in ("min", "max")]
    return changes


def irises() -> None:
    print_heading("WR-90", "largest error of S", "estimated", "refinement", "seconds")
    for gap, thickness, reach in ((12e-3, 2e-3, 20e-3), (10e-3, 1e-3, 40e-3)):
        walls = [
            {
                "conductor": "pec",
                "shape": {
                    "type": "box",
                    "min": [low, 0, -thickness / 2],
                    "max": [low + (WIDTH - gap) / 2, HEIGHT, thickness / 2],
                },
            }
            for low in (0, (WIDTH + gap) / 2)
        ]
        run, seconds = simulate(IRIS, *guide_of(reach), f"problem.materials={json.dumps(walls)}")
        exact = [
            iris_by_mode_matching(f, gap, thickness, reach) for f in run["sparameters/frequency"]
        ]
        error = np.abs(complex_of(run["sparameters/values"])[:, :, 0] - exact).max()
        name = (
            f"a gap of {gap * 1e3:g} mm, {thickness * 1e3:g} mm thick, ports at ±{reach * 1e3:g} mm"
        )
        estimate, refinement = run["estimated_error"], run["refinement"]
        print_row(name, f"{error:.4f}", f"{estimate:.4f}", refinement, f"{seconds:.1f}")
    run, seconds = simulate(IRIS, "problem.materials=null")
    level = 20 * np.log10(np.abs(complex_of(run["sparameters/values"])[:, 0, 0]).max())
    print_row(f"empty: S11 is under {level:.0f} dB", "", "", run["refinement"], f"{seconds:.1f}")


def slab_index(frequency: float, order: int, is_hz: bool) -> float:
    """The effective index of 400 nm of silicon in oxide, by bisection."""
    half = np.pi * frequency / C * 400e-9
    low, high = 1.5, 3.5
    for _ in range(60):
        index = (low + high) / 2
        inside, outside = half * np.sqrt(12.25 - index**2), half * np.sqrt(index**2 - 2.25)
        phase = inside - np.arctan((12.25 / 2.25 if is_hz else 1) * outside / inside)
        low, high = (index, high) if phase > order * np.pi / 2 else (low, index)
    return index


def modes() -> None:
    print_heading("cross-section", "quantity", "largest relative error", "seconds")

    def report(name: str, dataset: str, exact: Any, config: Path, *changes: str) -> None:
        run, seconds = simulate(config, "solver.type=modes", *changes)
        wanted = exact(run["modes/frequency"][:, None])
        found = complex_of(run[f"modes/{dataset}"])[:, -wanted.shape[1] :]
        error = np.abs(found / wanted - 1).max()
        print_row(name, dataset.replace("_", " "), f"{error:.1e}", f"{seconds:.1f}")

    report("WR-90", "effective_index", lambda f: np.sqrt(1 - (C / (2 * WIDTH * f)) ** 2), IRIS)
    rod = "type: cylinder, center: [8 mm, 5 mm, 0], height: 40 mm"
    coaxial = [
        "problem.materials=["
        "{shape: {type: box, min: [0, 0, -1], max: [1, 1, 1]}, conductor: pec},"
        f"{{shape: {{{rod}, radius: 2.1 mm}}, permittivity: 2.1}},"
        f"{{shape: {{{rod}, radius: 0.635 mm}}, conductor: pec}}]",
        "problem.ports=[{type: wave, min: [5 mm, 2 mm, 0], max: [11 mm, 8 mm, 0], direction: z}]",
    ]
    impedance = Z0 / (2 * np.pi * np.sqrt(2.1)) * np.log(2.1 / 0.635)
    report("coaxial line", "impedance", lambda f: impedance + 0 * f, IRIS, *coaxial)
    for equation, field in (("maxwell_tm", "Ez"), ("maxwell_te", "Hz")):
        report(
            f"slab, {field}, two modes",
            "effective_index",
            lambda f, hz=field == "Hz": np.vectorize(slab_index)(f, [0, 1], hz),
            CONVERTER,
            f"problem.equation={equation}",
        )


def converter(pixels: Path) -> None:
    """Simulates a finished design afresh, in a wider domain and on grids that converge."""
    box = "type: box, min: [{} um, -{} um], max: [{} um, {} um]".format
    drawn = f"type: pixels, file: '{pixels}', min: [-0.8 um, -0.8 um], max: [0.8 um, 0.8 um]"
    layers = [(box(-2, 2, 2, 2), 2.25), (box(-2, 0.2, -0.8, 0.2), 12.25)]
    layers += [(box(0.8, 0.2, 2, 0.2), 12.25), (drawn, 12.25)]
    materials = ", ".join(f"{{shape: {{{shape}}}, permittivity: {eps}}}" for shape, eps in layers)
    run, seconds = simulate(
        CONVERTER,
        "design=null",
        "problem.domain={coord_min: [-1.5 um, -1.5 um], coord_max: [1.5 um, 1.5 um]}",
        "problem.domain.duration=null",
        f"problem.materials=[{materials}]",
    )
    levels = 20 * np.log10(np.abs(complex_of(run["sparameters/values"])[:, :, 0]))
    print_heading("worst transmission", "worst reflection", "estimated error of S", "seconds")
    worst = f"{levels[:, 2].min():.3f} dB", f"{levels[:, 0].max():.1f} dB"
    print_row(*worst, f"{run['estimated_error']:.4f}", f"{seconds:.1f}")


def optimizer() -> None:
    with tempfile.TemporaryDirectory() as name:
        run, pixels = Path(name) / "run", Path(name) / "pixels.npy"
        summary = run_program("maxwell_optimize", CONVERTER, run)
        print({key: summary[key] for key in ("seconds", "goal_1_db", "goal_2_db")})
        execute(ROOT / "build/bin/maxwell_convert", f"--input={run}", f"--output={pixels}")
        converter(pixels)


def main() -> None:
    parts = {part.__name__: part for part in (irises, modes, optimizer)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    parser.add_argument("--converter", type=Path)
    args = parser.parse_args()
    if set(args.parts) - set(parts) or not (args.parts or args.converter):
        parser.error(f"give some of {', '.join(parts)}, or --converter")
    for name in args.parts:
        parts[name]()
    if args.converter:
        converter(args.converter.resolve())


if __name__ == "__main__":
    main()
