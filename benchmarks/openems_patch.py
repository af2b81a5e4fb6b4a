"""The antenna of configs/patch_antenna.yaml in openEMS, on the same grid. Prints JSON last."""

from __future__ import annotations

import json
import tempfile

import numpy as np
from CSXCAD import ContinuousStructure
from openEMS import openEMS

ABSORBER = 8


def main() -> None:
    vars(np).setdefault("float", float)  # Debian's openEMS still uses these aliases.
    vars(np).setdefault("int", int)
    solver, structure = openEMS(NrTS=40_000, EndCriteria=1e-5), ContinuousStructure()
    solver.SetGaussExcite(2.5e9, 1.25e9)
    solver.SetBoundaryCond([f"PML_{ABSORBER}"] * 6)
    solver.SetCSX(structure)
    grid = structure.GetGrid()
    grid.SetDeltaUnit(1e-3)
    for axis, low, cell in (("x", -50, 2.0), ("y", -50, 2.0), ("z", -10, 0.5)):
        grid.SetLines(axis, low + cell * np.arange(-ABSORBER, 51 + ABSORBER))
    board = structure.AddMaterial("board", epsilon=3.38, kappa=0.46e-3)
    board.AddBox([-30, -30, 0], [30, 30, 1.5], priority=0)
    metal = structure.AddMetal("metal")
    metal.AddBox([-30, -30, 0], [30, 30, 0], priority=10)
    metal.AddBox([-16, -20, 1.5], [16, 20, 1.5], priority=10)
    port = solver.AddLumpedPort(1, 50, [-6, 0, 0], [-6, 0, 1.5], "z", 1.0, priority=5)
    frequencies = np.linspace(1.5e9, 3.5e9, 401)
    with tempfile.TemporaryDirectory() as folder:
        solver.Run(folder, verbose=0)
        port.CalcPort(folder, frequencies)
    s11 = 20 * np.log10(np.abs(port.uf_ref / port.uf_inc))
    print(json.dumps({"frequency": frequencies.tolist(), "s11_db": s11.tolist()}))


if __name__ == "__main__":
    main()
