"""A reference solution of 2D TE Maxwell in a vacuum box with second-order Mur walls.

The field is the exact free-space field, a Hankel integral, plus the echo of the walls. The echo
has no sources inside the box and is driven by what the free field leaves over in the wall
conditions, so a grid need not resolve sigma. It is solved on two grids and extrapolated.

Internally time is c t, in metres, and the unknowns are h = Z0 Hz and p = (-Ey, Ex), so that
dp/dt = grad h and dh/dt = div p. With n outward and s along the wall, the conditions are

    on a wall:    dh/dn + dh/dt - (1/2) dp_s/ds = 0
    at a corner:  dh/dn1 + dh/dn2 + (3/2) dh/dt = 0
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import constants, sparse, special
from scipy.interpolate import make_interp_spline

Array = NDArray[np.float64]
Point = tuple[float, float]
Field = Literal["Ex", "Ey", "Hz"]

C = float(constants.c)
Z0 = float(constants.mu_0) * C
CELLS_PER_DETAIL = 24
MAX_CELLS = 400  # Along the longer side of the coarse grid; bounds the run time.


@dataclass(frozen=True)
class Source:
    """A term on the right side of eps dEx/dt, eps dEy/dt or mu dHz/dt, in SI units.

    It is amplitude * exp(-((t - delay) / width)^2) times a Gaussian of unit integral.
    """

    field: Field
    position: Point
    sigma: float
    width: float
    delay: float
    amplitude: float = 1.0

    def __post_init__(self) -> None:
        if self.field not in ("Ex", "Ey", "Hz"):
            raise ValueError(f"field must be Ex, Ey or Hz, not {self.field!r}")
        if not (self.sigma > 0 and self.width > 0):
            raise ValueError("sigma and width must be positive")

    @classmethod
    def from_max_frequency(
        cls,
        field: Field,
        position: Point,
        sigma: float,
        max_frequency: float,
        amplitude: float = 1.0,
    ) -> Source:
        """The pulse whose spectrum has fallen to a tenth at `max_frequency`."""
        width = math.sqrt(2.3) / (math.pi * max_frequency)
        return cls(field, position, sigma, width, 3.65 * width, amplitude)


@dataclass(frozen=True)
class Problem:
    """A vacuum rectangle with Mur walls, in which all fields are zero at t = 0."""

    coord_min: Point
    coord_max: Point
    duration: float
    sources: tuple[Source, ...]

    def __post_init__(self) -> None:
        if not all(low < high for low, high in zip(self.coord_min, self.coord_max, strict=True)):
            raise ValueError("coord_max must exceed coord_min on both axes")
        if not (self.duration > 0 and self.sources):
            raise ValueError("a problem needs a positive duration and at least one source")


def _detail(source: Source) -> float:
    """The shortest length in the radiated wave. A pulse cut off at t = 0 has a sharp front."""
    length = C * source.width
    return length if source.delay >= 3 * source.width else min(length, 2 * source.sigma)


def _response(source: Source, k: Array, t: Array) -> NDArray[np.complex128]:
    """The integral of waveform(s) exp(i k (t - s)) over 0 < s < t, as [k, t]."""
    width, delay = C * source.width, C * source.delay
    b = k[:, None] * width / 2
    z = (np.append(0.0, t) - delay) / width
    # The Faddeeva function overflows in the lower half plane, so reflect it past the peak.
    tail = np.exp(-z * z) * special.wofz(b + 1j * np.abs(z))
    since_ever = np.where(z > 0, 2 * np.exp(2j * b * z - b * b) - tail.conj(), tail)
    since_zero = since_ever[:, 1:] - np.exp(1j * np.outer(k, t)) * since_ever[:, :1]
    return np.asarray(width * math.sqrt(math.pi) / 2 * since_zero)


def _radial_table(source: Source, r: Array, t: Array) -> Array:
    """The parts of the free field of angular order 0, 1 and 2, as [r, order, t]."""
    k_max = 7 / source.sigma
    panels = 4 + math.ceil(k_max * (r[-1] + t[-1]) / 16)  # One Gauss node a radian.
    nodes, weights = special.roots_legendre(16)
    all_k = (np.arange(panels)[:, None] + (nodes + 1) / 2) * k_max / panels
    charge = _response(source, np.zeros(1), t).real
    table = np.zeros((len(r), 3, len(t)))
    for block in np.array_split(all_k, math.ceil(panels / 64)):
        k = block.ravel()
        weight = np.tile(weights, len(block)) * k * np.exp(-((k * source.sigma) ** 2) / 2)
        a, kr = _response(source, k, t), np.outer(r, k)
        j0, j1 = special.j0(kr), special.j1(kr)
        table[:, 1] -= (j1 * weight) @ a.imag
        if source.field == "Hz":
            table[:, 0] += (j0 * weight) @ a.real
        else:
            j2 = np.divide(2 * j1, kr, out=np.ones_like(kr), where=kr > 0) - j0
            table[:, 0] += (j0 * weight) @ (charge + a.real) / 2
            table[:, 2] += (j2 * weight) @ (charge - a.real)
    scale = source.amplitude * (1 if source.field == "Hz" else Z0)
    return np.asarray(table * scale * k_max / (4 * math.pi * panels))


def _free_field(problem: Problem, points: Array, t: Array) -> Array:
    """(px, py, h) without walls at `points`, [..., 2] from coord_min, as [..., 3, t]."""
    field = np.zeros((*points.shape[:-1], 3, len(t)))
    for source in problem.sources:
        offset = points - np.subtract(source.position, problem.coord_min)
        r = np.linalg.norm(offset, axis=-1)
        unit = (offset / np.where(r > 0, r, 1)[..., None])[..., None]
        radii, reach = [0.0], max(r.max(), source.sigma)
        while radii[-1] < reach:
            radii.append(radii[-1] + min(max(source.sigma, radii[-1]), _detail(source)) / 20)
        table = _radial_table(source, np.array(radii), t)
        f0, f1, f2 = np.split(make_interp_spline(radii, table, k=5)(r), 3, axis=-2)
        if source.field == "Hz":
            p, h = unit * f1, f0
        else:
            drive = np.array([[0.0], [1.0]] if source.field == "Ex" else [[-1.0], [0.0]])
            cosine = (unit * drive).sum(axis=-2, keepdims=True)
            p, h = drive * f0 + (unit * cosine - drive / 2) * f2, cosine * f1
        field += np.concatenate([p, h], axis=-2)
    return field


def _wall_load(
    problem: Problem, x: Array, y: Array, times: Array
) -> tuple[NDArray[np.intp], Array]:
    """The flat indices of the wall nodes, and the free field's load on them as [time, node]."""
    edge = np.ones((len(x), len(y)), dtype=bool)
    edge[1:-1, 1:-1] = False
    i, j = np.nonzero(edge)
    nx = (i == len(x) - 1) * 1.0 - (i == 0)
    ny = (j == len(y) - 1) * 1.0 - (j == 0)
    detail = min(map(_detail, problem.sources))
    t = np.linspace(0, times[-1], 8 + math.ceil(12 * times[-1] / detail))
    step = 0.01 * min(x[1], y[1])
    stencil = step * np.array([[0, 0], [1, 0], [-1, 0], [0, 1], [0, -1]])
    free = _free_field(problem, np.stack([x[i], y[j]], axis=-1) + stencil[:, None], t).T
    # From here each array is [time, node]; d_dx and d_dy are those of (px, py, h).
    h = free[:, 2, :, 0]
    d_dx, d_dy = ((free[..., n] - free[..., n + 1]).swapaxes(0, 1) / (2 * step) for n in (1, 3))
    dh_dt = make_interp_spline(t, h, k=5)(t, nu=1)
    load = abs(nx) * _weights(y)[j] * (nx * d_dx[2] + dh_dt - d_dy[1] / 2)
    load += abs(ny) * _weights(x)[i] * (ny * d_dy[2] + dh_dt - d_dx[0] / 2)
    outward = make_interp_spline(t, nx * d_dx[2] + ny * d_dy[2], k=5).antiderivative()
    load += abs(nx * ny) * (outward(t) - outward(0.0) + 1.5 * h) / 2
    return np.flatnonzero(edge), -make_interp_spline(t, load, k=5)(times)


def _weights(x: Array) -> Array:
    """The trapezoid rule's weights on equal cells that start at zero."""
    return np.asarray(x[1] * np.r_[0.5, np.ones(len(x) - 2), 0.5])


def _line_matrices(x: Array) -> tuple[sparse.csr_array, sparse.csr_array, sparse.csr_array]:
    """The lumped mass, the stiffness and the selector of both ends, for one axis."""
    n = len(x)
    difference = sparse.eye_array(n - 1, n, k=1) - sparse.eye_array(n - 1, n)
    ends = sparse.diags_array(np.r_[1.0, np.zeros(n - 2), 1.0])
    stiffness = difference.T @ difference / x[1]
    return sparse.diags_array(_weights(x)).tocsr(), stiffness.tocsr(), ends.tocsr()


def _echo(problem: Problem, cells: list[int], steps: int, frames: int, at: list[Array]) -> Array:
    """The echo's (px, py, h) on the grid `at`, as [t, x, y, 3], with `steps` steps a frame.

    This is Yee's scheme with h on the walls and p = grad phi, phi being the time integral of h.
    Written in weak form, the corner condition is the end term of the integral along each wall:

        mass h'' + damping h' + stiffness h + along_walls phi = load
    """
    size = np.subtract(problem.coord_max, problem.coord_min)
    x, y = (np.linspace(0, length, n + 1) for length, n in zip(size, cells, strict=True))
    dt = C * problem.duration / (frames * steps)
    (mx, kx, ex), (my, ky, ey) = _line_matrices(x), _line_matrices(y)
    kron = sparse.kron
    mass = kron(mx, my).diagonal() / dt**2
    damping = (kron(ex, my) + kron(mx, ey)).diagonal() / (2 * dt)
    stiffness = kron(kx, my) + kron(mx, ky) + 0.75 * kron(ex, ey)
    gain = 1 / (mass + damping)
    advance = (sparse.diags_array(gain) @ (sparse.diags_array(2 * mass) - stiffness)).todia()
    recall = gain * (mass - damping)
    wall, load = _wall_load(problem, x, y, np.linspace(0, C * problem.duration, frames * steps + 1))
    load[0] /= 2  # The first step from rest spans half an interval.
    along_walls = (0.5 * (kron(ex, ky) + kron(kx, ey))).tocsr()[wall][:, wall]

    h, before, total = np.zeros((3, len(mass)))
    phi_wall = np.zeros(len(wall))
    echo = []
    for n in range(frames * steps):
        after = advance @ h - recall * before
        after[wall] += gain[wall] * (load[n] - along_walls @ phi_wall)
        before, h = h, after
        total += h
        phi_wall = dt * (total[wall] - h[wall] / 2)
        if (n + 1) % steps == 0:
            pair = np.stack([dt * (total - h / 2), h], axis=-1).reshape(len(x), len(y), 2)
            in_x = make_interp_spline(x, pair, k=5)
            in_y = make_interp_spline(y, np.dstack([in_x(at[0]), in_x(at[0], nu=1)]), k=5, axis=1)
            value, d_dy = in_y(at[1]), in_y(at[1], nu=1)
            echo.append(np.dstack([value[..., 2], d_dy[..., 0], value[..., 1]]))
    return np.array(echo)


def _centres(problem: Problem, counts: tuple[int, int]) -> list[Array]:
    size = np.subtract(problem.coord_max, problem.coord_min)
    return [(np.arange(n) + 0.5) * length / n for length, n in zip(size, counts, strict=True)]


def _to_si(field: Array) -> Array:
    return np.stack([field[..., 1], -field[..., 0], field[..., 2] / Z0], axis=-1)


def free_space(problem: Problem, shape: tuple[int, int, int] = (20, 100, 100)) -> Array:
    """The exact fields without the walls, laid out as those of `solve`."""
    if min(shape) < 1:
        raise ValueError(f"shape must be positive, not {shape}")
    points = np.stack(np.meshgrid(*_centres(problem, shape[1:]), indexing="ij"), axis=-1)
    t = C * problem.duration * np.arange(1, shape[0] + 1) / shape[0]
    return _to_si(np.moveaxis(_free_field(problem, points, t), -1, 0))


def solve(problem: Problem, shape: tuple[int, int, int] = (20, 100, 100)) -> tuple[Array, Array]:
    """Return the fields and an estimate of the relative L2 error of each.

    The fields are [nt, nx, ny, 3]: (Ex, Ey, Hz) in SI units at t = duration (k + 1) / nt and at
    the centres of nx by ny equal cells. The estimate is the error of the finer grid before
    extrapolation, so it errs on the high side as long as the grids resolve the echo.
    """
    free = free_space(problem, shape)
    size = np.subtract(problem.coord_max, problem.coord_min)
    detail = size.min()
    for source in problem.sources:
        # A source close to a wall puts its near field there.
        gap = np.abs(np.subtract([problem.coord_min, problem.coord_max], source.position)).min()
        detail = min(detail, _detail(source), max(gap, 2 * source.sigma))
    cell = max(detail / CELLS_PER_DETAIL, size.max() / MAX_CELLS)
    cells = [max(8, math.ceil(length / cell)) for length in size]
    steps = math.ceil(C * problem.duration / shape[0] / (0.5 * (size / cells).min()))
    at = _centres(problem, shape[1:])
    coarse, fine = (
        _to_si(_echo(problem, [m * n for n in cells], m * steps, shape[0], at)) for m in (1, 2)
    )
    correction = (fine - coarse) / 3
    fields = free + fine + correction
    error, norm = (np.linalg.norm(f.reshape(-1, 3), axis=0) for f in (correction, fields))
    return fields, error / np.where(norm > 0, norm, 1)
