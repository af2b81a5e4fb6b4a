"""Answers to the gallery's problems that share no code with the library."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy.special import h2vp, hankel2, jv, jvp

Array = NDArray[np.float64]
Phasors = NDArray[np.complex128]

Z0 = 376.730313668
C0 = 299792458.0


def burgers(x: Array, t: float, viscosity: float = 0.01 / np.pi) -> Array:
    """The Cole–Hopf integral, by the trapezoidal rule, which converges exponentially here."""
    s = np.linspace(-12, 12, 2401)
    y = np.pi * (x[:, None] - np.sqrt(4 * viscosity * t) * s)
    exponent = -np.cos(y) / (2 * np.pi * viscosity) - s**2
    weights = np.exp(exponent - exponent.max(axis=1, keepdims=True))
    return np.asarray(-(np.sin(y) * weights).sum(axis=1) / weights.sum(axis=1))


def allen_cahn(count: int, times: int, refinement: int = 9, substeps: int = 100) -> Array:
    """[times, count], at the centres of equal cells and at t = 1/times … 1.

    Fourier in x on an odd multiple of the cells, and Strang splitting with both parts exact,
    extrapolated from two steps.
    """
    size = count * refinement
    x = -1 + 2 * (np.arange(size) + 0.5) / size
    rates = 1e-4 * (np.pi * np.arange(size // 2 + 1)) ** 2

    def march(steps: int) -> Array:
        step = 1 / (times * steps)
        decay = np.exp(-5 * step)
        u = x**2 * np.cos(np.pi * x)
        frames = []
        for _ in range(times):
            for _ in range(steps):
                u = u / np.sqrt(decay + u**2 * (1 - decay))
                u = np.fft.irfft(np.fft.rfft(u) * np.exp(-rates * step), size)
                u = u / np.sqrt(decay + u**2 * (1 - decay))
            frames.append(u[refinement // 2 :: refinement])
        return np.array(frames)

    return (4 * march(2 * substeps) - march(substeps)) / 3


def cylinder(
    x: Array, y: Array, k: float, radius: float, permittivity: float, is_te: bool = True
) -> Phasors:
    """Mie's series for a wave of 1 V/m along x, as [..., 3] in the order of the outputs."""
    r, angle = np.hypot(x, y), np.arctan2(y, x)
    index = np.sqrt(permittivity)
    contrast = 1 / index if is_te else index
    inside = r < radius
    a, b = k * radius, index * k * radius
    value, by_r, by_angle = (np.zeros(x.shape, complex) for _ in range(3))
    for n in range(-40, 41):
        scattered = (contrast * jvp(n, b) * jv(n, a) - jv(n, b) * jvp(n, a)) / (
            jv(n, b) * h2vp(n, a) - contrast * jvp(n, b) * hankel2(n, a)
        )
        entering = (jv(n, a) + scattered * hankel2(n, a)) / jv(n, b)
        outer = k * np.maximum(r, radius)
        radial = np.where(
            inside, entering * jv(n, index * k * r), jv(n, outer) + scattered * hankel2(n, outer)
        )
        slope = np.where(
            inside,
            entering * index * jvp(n, index * k * r),
            jvp(n, outer) + scattered * h2vp(n, outer),
        )
        turn = (-1j) ** n * np.exp(1j * n * angle)
        value += radial * turn
        by_r += slope * turn
        by_angle += 1j * n * radial * turn / (k * r)
    by_x = by_r * np.cos(angle) - by_angle * np.sin(angle)
    by_y = by_r * np.sin(angle) + by_angle * np.cos(angle)
    if not is_te:
        return np.stack([1j * by_y / Z0, -1j * by_x / Z0, value], axis=-1)
    medium = np.where(inside, permittivity, 1)
    return np.stack([-1j * by_y / medium, 1j * by_x / medium, value / Z0], axis=-1)


def refracted_beam(x: Array, y: Array, t: float) -> Array:
    """Z0 Hz of refraction.yaml as [x, y]: its plane waves, each with Fresnel's coefficients.

    The walls are images of the beam, which holds until a wave has come back from the right one.
    """
    permittivity, step, path = 4, 0.02, C0 * t
    gx, gy = np.meshgrid(np.arange(-8, 8, step), np.arange(-1, 2.8 - step / 2, step), indexing="ij")
    along, across = (
        a * (np.abs(gx + 1.1) - 1.1) + b * (0.9 - np.abs(gy - 0.9))
        for a, b in ((0.8, 0.6), (-0.6, 0.8))
    )
    u, v = (along + 0.65) / 0.12, across / 0.24
    envelope = np.exp(-(u**2) - v**2)
    # ∂t Hz = −curl E, and E is the curl of the envelope, so that is the envelope's Laplacian.
    kx, ky = (2 * np.pi * np.fft.fftfreq(count, step) for count in gx.shape)
    kx = kx[:, None]
    omega = np.maximum(np.hypot(kx, ky), 1e-9)
    rate = 0.06 * omega**2 * np.fft.fft2(envelope)
    start = np.fft.fft2(-u * envelope)
    free = start * np.cos(omega * path) + rate * np.sin(omega * path) / omega
    by_ky = np.exp(1j * np.outer(x - gx[0, 0], kx)) @ free / len(kx) * (x < 0)[:, None]
    # What the interface adds is found for each ky by Laplace's transform, along this line.
    spacing = 0.25
    s = 0.5 + 1j * spacing * np.arange(-320, 321)
    near = (gx[:, 0] < 0) & (gx[:, 0] > -2.2)
    values, rates = (np.fft.ifft(each, axis=0)[near] for each in (start, rate))
    for j in np.flatnonzero(np.abs(ky) < 70):
        outer, inner = (np.sqrt(each * s**2 + ky[j] ** 2) for each in (1, permittivity))
        kernel = np.exp(np.outer(outer, gx[near, 0])) * step
        arriving = (s * (kernel @ values[:, j]) + kernel @ rates[:, j]) / (2 * outer)
        arriving *= np.exp(s * path) * spacing / (2 * np.pi)
        turned = (outer - inner / permittivity) / (outer + inner / permittivity)
        by_ky[x < 0, j] += np.exp(np.outer(x[x < 0], outer)) @ (turned * arriving)
        by_ky[x >= 0, j] += np.exp(-np.outer(x[x >= 0], inner)) @ ((1 + turned) * arriving)
    return np.asarray((by_ky @ np.exp(1j * np.outer(ky, y - gy[0, 0]))).real / len(ky))
