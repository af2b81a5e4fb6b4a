"""Diffraction orders on FDTD's default grids, against two methods that share nothing with it.

The 2D gratings lie in the plane x = 0, repeat along y, and are lit from x < 0. Phasors go with
exp(jωt). The metagrating is that of the photonics optimisation testbed, whose 118 × 45 pixels
you give as a .npy file.
"""

from __future__ import annotations

import argparse
import json
import tempfile
from pathlib import Path

import h5py
import numpy as np
from numpy.typing import NDArray
from scipy.special import jv

from runs import ROOT, print_heading, print_row, run_program

SPEED_OF_LIGHT = 299792458.0
Powers = NDArray[np.float64]

STRIPS = """
problem:
  equation: maxwell_tm
  domain: {coord_min: [-30 mm, 0], coord_max: [30 mm, 10 mm]}
  materials: [{shape: {type: box, min: [0, 2.5 mm], max: [0, 7.5 mm]}, conductor: pec}]
  sources: [{type: plane_wave, direction: [0.866, 0.5], waveform: {max_frequency: 30 GHz}}]
  boundary: {x_min: pml, x_max: pml, y_min: periodic, y_max: periodic}
solver: {frequencies: [6 GHz, 12 GHz, 18 GHz, 27 GHz]}
"""

METAGRATING = """
problem:
  equation: maxwell_3d
  domain: {coord_min: [0, 0, -500 nm], coord_max: [1370.68 nm, 262.5 nm, 825 nm]}
  materials:
    - shape: {type: box, min: [0, 0, -500 nm], max: [1370.68 nm, 262.5 nm, 0]}
      permittivity: 2.1025
    - shape:
        {type: pixels, file: PIXELS, min: [0, -262.5 nm, 0], max: [1370.68 nm, 262.5 nm, 325 nm]}
      permittivity: 11.9025
  sources:
    - type: plane_wave
      direction: z
      polarization: x
      waveform: {type: modulated, frequency: 1050 nm, bandwidth: 100 nm}
  boundary:
    {x_min: periodic, x_max: periodic, y_min: {symmetry: magnetic}, y_max: pmc,
     z_min: pml, z_max: pml}
solver: {frequencies: 1050 nm}
monitors: {diffraction: true}
"""


def normal_part(squared: NDArray[np.generic]) -> NDArray[np.complex128]:
    """The root that leaves or decays."""
    root = np.sqrt(squared.astype(np.complex128))
    return np.asarray(np.where(root.imag > 1e-9 * abs(root), -root, root), np.complex128)


def strips(frequency: float, orders: NDArray[np.int64]) -> Powers:
    """Galerkin's method of moments for E along the strips, with Chebyshev currents that have the
    edges' singularity. The powers are [(reflected, transmitted), orders]."""
    period, half_width, count = 10e-3, 2.5e-3, 40_000
    k = 2 * np.pi * frequency / SPEED_OF_LIGHT
    along = k * 0.5 / np.hypot(0.866, 0.5) + 2 * np.pi * np.arange(-count, count + 1) / period
    across = normal_part(k**2 - along**2)
    spectra = jv(np.arange(10)[:, None], along * half_width)
    currents = np.linalg.solve((spectra / across) @ spectra.T, -spectra[:, count])
    reflected = (currents @ spectra / across)[count + orders]
    amplitudes = np.array([reflected, reflected + (orders == 0)])
    return np.asarray(abs(amplitudes) ** 2 * across[count + orders].real / across[count].real)


def ridges(frequency: float, orders: NDArray[np.int64], has_ez: bool) -> Powers:
    """Rigorous coupled-wave analysis of configs/grating.yaml, with Li's rule for Hz."""
    period, fill, height, glass, ridge, count = 1e-6, 0.4, 0.6e-6, 2.1, 4.0, 60
    wavelength = SPEED_OF_LIGHT / frequency
    numbers = np.arange(-count, count + 1)
    along = np.sqrt(glass) * 0.342 / np.hypot(0.9397, 0.342) + numbers * wavelength / period
    one, k = np.eye(len(numbers)), np.diag(along)
    shape = fill * np.sinc(fill * (numbers[:, None] - numbers))
    direct, inverse = one + (ridge - 1) * shape, one + (1 / ridge - 1) * shape
    squares, modes = np.linalg.eig(
        direct - k @ k if has_ez else np.linalg.solve(inverse, one - k @ np.linalg.solve(direct, k))
    )
    rates = normal_part(squares)
    duals = (one if has_ez else inverse) @ modes * rates
    passed = np.exp(-2j * np.pi * rates * height / wavelength)
    before, after = (normal_part(eps - along**2) / (1 if has_ez else eps) for eps in (glass, 1))
    first, second = before[:, None] * modes, after[:, None] * modes
    system = np.block(
        [[first + duals, (first - duals) * passed], [(second - duals) * passed, second + duals]]
    )
    incident = one[count]
    ahead, back = np.split(np.linalg.solve(system, np.r_[2 * before * incident, 0 * incident]), 2)
    amplitudes = np.array(
        [modes @ (ahead + passed * back) - incident, modes @ (passed * ahead + back)]
    )
    powers = abs(amplitudes) ** 2 * np.array([before, after]).real / before[count].real
    return np.asarray(powers[:, count + orders])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--metagrating", type=Path, help="run only this design, from its pixels")
    pixels = parser.parse_args().metagrating
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        config, output = folder / "case.yaml", folder / "run"
        if pixels:
            config.write_text(METAGRATING.replace("PIXELS", json.dumps(str(pixels.resolve()))))
            summary = run_program("maxwell_simulate", config, output)
            keys = ("transmitted_order_1_0", "estimated_error", "refinement", "seconds")
            print_heading(*keys)
            print_row(*(f"{summary[key]:.4g}" for key in keys))
            return
        print_heading("grating", "largest error of a power", "of their sum", "estimate", "seconds")
        on_glass = (ROOT / "configs/grating.yaml").read_text()
        for case, text in {
            "metal strips": STRIPS,
            "ridges, Ez": on_glass,
            "ridges, Hz": on_glass.replace("maxwell_tm", "maxwell_te"),
        }.items():
            config.write_text(text)
            summary = run_program("maxwell_simulate", config, output)
            with h5py.File(output / "fields.h5") as file:
                found, orders = (
                    file["diffraction/power"][:],
                    file["diffraction/order"][:, 0].astype(int),
                )
                expected = [
                    strips(each, orders) if text == STRIPS else ridges(each, orders, "Ez" in case)
                    for each in file["diffraction/frequency"]
                ]
            errors = abs(found - expected).max(), abs(found.sum((1, 2)) - 1).max()
            figures = (f"{value:.1e}" for value in (*errors, summary["estimated_error"]))
            print_row(case, *figures, f"{summary['seconds']:.1f}")


if __name__ == "__main__":
    main()
