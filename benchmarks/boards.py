"""Two circuit boards from their Gerber files, against a network analyser; and a large STL file.

    python3 benchmarks/boards.py mesh
    python3 benchmarks/boards.py boards --data FOLDER --output runs/boards

FOLDER holds the examples stub_short and filter of github.com/antmicro/gerber2ems.
"""

from __future__ import annotations

import argparse
import json
import tempfile
import time
from pathlib import Path

import h5py
import matplotlib.pyplot as plt
import numpy as np
from numpy.typing import NDArray

from runs import ROOT, execute

Curve = tuple[NDArray[np.float64], NDArray[np.float64]]
SIMULATE = ROOT / "build/bin/maxwell_simulate"

BOARD = """problem:
  equation: maxwell_3d
  board:
    folder: {folder}
    ports: [SP1, SP2]
    parts: {{{parts}}}
solver:
  frequencies: {{min: 0.2 GHz, max: 6 GHz, count: 581}}
{more}"""

BALL = """problem:
  equation: maxwell_3d
  domain: {{coord_min: [-80 mm, -80 mm, -80 mm], coord_max: [80 mm, 80 mm, 80 mm]}}
  materials: [{{shape: {shape}, {material}}}]
  sources:
    - type: plane_wave
      direction: z
      polarization: x
      waveform: {{type: modulated, frequency: 2 GHz, bandwidth: 1 GHz}}
  boundary: pml
monitors: {{far_field: {{frequencies: 2 GHz, step: 15}}, snapshots: {{count: 0}}}}
"""


def simulate(config: str, output: Path, *flags: str) -> float:
    """Gives the seconds from launch to end."""
    output.parent.mkdir(parents=True, exist_ok=True)
    output.with_suffix(".yaml").write_text(config)
    start = time.perf_counter()
    execute(SIMULATE, "--config", output.with_suffix(".yaml"), "--output", output, *flags)
    return time.perf_counter() - start


def level(table: NDArray[np.float64], column: int, hertz: float) -> Curve:
    """The frequencies in GHz, and the level in dB of a real and an imaginary column."""
    size = np.hypot(table[:, column], table[:, column + 1])
    return table[:, 0] * hertz / 1e9, 20 * np.log10(size)


def crossings(curve: Curve, drop: float, peak_between: tuple[float, float]) -> list[float]:
    """Where a curve has fallen by `drop` dB on either side of its peak."""
    frequency, decibels = curve
    inside = (frequency > peak_between[0]) & (frequency < peak_between[1])
    peak = int(np.argmax(np.where(inside, decibels, -np.inf)))
    ends = []
    for step in (-1, 1):
        at = peak
        while decibels[at] > decibels[peak] - drop:
            at += step
        pair = [at, at - step]
        ends.append(float(np.interp(decibels[peak] - drop, decibels[pair], frequency[pair])))
    return ends


def dip(curve: Curve, low: float, high: float) -> float:
    """The lowest point of a parabola through the power around a curve's minimum."""
    frequency, decibels = curve
    inside = (frequency > low) & (frequency < high)
    centre = frequency[inside][np.argmin(decibels[inside])]
    near = abs(frequency - centre) < 0.03 * centre
    a, b, _ = np.polyfit(frequency[near], 10 ** (decibels[near] / 10), 2)
    return float(-b / (2 * a))


def features(name: str, curves: dict[str, Curve]) -> dict[str, float]:
    if name == "stub_short":
        # The open stub shorts the line where it is a quarter wave long. A fit passes over ripple.
        frequency, decibels = curves["S11"]
        near = (frequency > 4.2) & (frequency < 5.9)
        a, b, _ = np.polyfit(frequency[near], decibels[near], 2)
        return {"peak of S11": float(-b / (2 * a))}
    low, high = crossings(curves["S21"], 3, (3, 4))
    return {
        "lower edge of S21, -3 dB": low,
        "upper edge of S21, -3 dB": high,
        "centre of the passband": (low + high) / 2,
        "zero of S21": dip(curves["S21"], 4, 5.8),
    }


def measured(folder: Path) -> dict[str, Curve]:
    if folder.name == "stub_short":
        return {"S11": level(np.loadtxt(folder / "vna.csv", delimiter=",", skiprows=1), 1, 1e6)}
    return {
        entry: level(np.loadtxt(folder / f"vna/{entry.lower()}.s1p", comments=["!", "#"]), 1, 1e6)
        for entry in ("S11", "S21")
    }


def boards(data: Path, output: Path) -> None:
    """R4 was not fitted on the measured stub_short, as it would short the line near 0 Hz."""
    figure, panels = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
    # The stub's energy has a long tail that does not oscillate, and hardly changes S.
    cases = [("stub_short", "R4: open", "  stop_below: 1e-4\n"), ("filter", "", "")]
    for panel, (name, parts, more) in zip(panels, cases, strict=True):
        run = output / name
        if not (run / "summary.json").exists():
            config = BOARD.format(folder=(data / name / "fab").resolve(), parts=parts, more=more)
            print(f"{name}: {simulate(config, run):.0f} s")
        summary = json.loads((run / "summary.json").read_text())
        print(f"{name}: estimated error {summary['estimated_error']}")
        table = np.loadtxt(next(run.glob("*.s2p")), comments=["!", "#"])
        ours, theirs = {"S11": level(table, 1, 1), "S21": level(table, 3, 1)}, measured(data / name)
        for (what, simulated), wanted in zip(
            features(name, ours).items(), features(name, theirs).values(), strict=True
        ):
            change = simulated / wanted - 1
            print(f"  {what}: {simulated:.3f} GHz, measured {wanted:.3f} GHz, {change:+.1%}")
        for i, entry in enumerate(theirs):
            panel.plot(
                *theirs[entry], f"C{i}", alpha=0.4, linewidth=2.5, label=f"{entry}, measured"
            )
            panel.plot(*ours[entry], f"C{i}", linewidth=1, label=f"{entry}, simulated")
        panel.set(title=name, xlabel="frequency (GHz)", ylabel="dB", xlim=(0.2, 6))
        panel.legend()
    figure.savefig(output / "boards.png", dpi=90)


def write_ball(file: Path, radius: float, bands: int) -> int:
    """Writes a ball in bands of latitude as binary STL, and gives the number of its triangles."""
    theta, phi = np.meshgrid(
        np.linspace(0, np.pi, bands + 1), np.arange(2 * bands) * np.pi / bands, indexing="ij"
    )
    ring = np.sin(theta).round(12)
    points = radius * np.stack([ring * np.cos(phi), ring * np.sin(phi), np.cos(theta)], -1)
    after = np.roll(points, -1, 1)
    upper = np.stack([points[1:-1], points[2:], after[1:-1]], -2)
    lower = np.stack([after[:-2], points[1:-1], after[1:-1]], -2)
    corners = np.concatenate([upper, lower]).reshape(-1, 9)
    rows = np.zeros(len(corners), [("normal", "<f4", 3), ("corners", "<f4", 9), ("spare", "<u2")])
    rows["corners"] = corners
    file.write_bytes(bytes(80) + len(rows).to_bytes(4, "little") + rows.tobytes())
    return len(rows)


def mesh(materials: list[str]) -> None:
    """A ball of 50 mm with ka = 2.1, from a million triangles and built in."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        count = write_ball(folder / "ball.stl", 50, 501)
        shapes = {
            "file": "{type: file, file: ball.stl, unit: mm}",
            "sphere": "{type: sphere, center: [0, 0, 0], radius: 50 mm}",
        }
        for material in materials:
            patterns = []
            for kind, shape in shapes.items():
                config, run = BALL.format(shape=shape, material=material), folder / kind
                seconds = simulate(config, run, "--overwrite", "--set=solver.refinement=4")
                with h5py.File(run / "fields.h5") as file:
                    patterns.append(10 * np.log10(file["far_field/cross_section"][...]))
                print(f"{material}, {kind}: the whole run takes {seconds:.1f} s")
            # The check reads the file, and puts the mesh on a grid of about 74³ cells.
            config = BALL.format(shape=shapes["file"], material=material)
            seconds = simulate(
                config, folder / "file", "--check", "--overwrite", "--set=solver.refinement=5"
            )
            print(f"{material}: {count} triangles are read and put on the grid in {seconds:.1f} s")
            print(
                f"{material}: the patterns differ by {abs(patterns[0] - patterns[1]).max():.4f} dB"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("part", choices=["boards", "mesh"])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--output", type=Path, default=ROOT / "runs/boards")
    args = parser.parse_args()
    if args.part == "mesh":
        mesh(["conductor: pec", "permittivity: 2.5"])
    elif args.data is None:
        parser.error("the boards need --data")
    else:
        boards(args.data, args.output)
