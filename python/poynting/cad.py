"""Shapes and circuit boards from CAD files, and designs to such files. Lengths are in metres."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core, physics
from ._geometry import Pixels, PlanarRegion, TriangleMesh, _Pair
from ._maxwell_problem import Dielectric, MaxwellProblem
from ._values import File, called, plain

__all__ = [
    "read_mesh", "read_gdsii", "read_dxf", "read_gerber", "write_stl", "write_gdsii",
    "board_problem", "StackLayer", "BoardPort", "BoardPart",
]  # fmt: skip


def read_mesh(file: File, unit: float) -> TriangleMesh:
    """The triangles of an .stl or .obj file, whose unit is `unit` metres long."""
    vertices, triangles = _core.read_mesh(file, unit)
    return TriangleMesh(vertices.view().copy(), triangles.view().astype(np.int64))


def _region(outlines: list[Any], range: _Pair) -> PlanarRegion:
    return PlanarRegion([np.array(outline) for outline in outlines], "z", range)


def read_gdsii(
    file: File, layer: int | str = "", cell: str = "", *, range: _Pair = (0, 0)
) -> PlanarRegion:
    """A layer, such as 1 or "1/0", of a cell; by default the only layer, and the top cell."""
    return _region(_core.read_gdsii(file, str(layer), cell), range)


def read_dxf(
    file: File, layer: str = "", unit: float | None = None, *, range: _Pair = (0, 0)
) -> PlanarRegion:
    """What the closed curves of a layer enclose. `unit` takes the place of the file's own."""
    return _region(_core.read_dxf(file, layer, unit or 0), range)


def read_gerber(file: File, *, range: _Pair = (0, 0)) -> PlanarRegion:
    """The dark parts of a Gerber file."""
    return _region(_core.read_gerber(file), range)


def write_stl(file: File, shape: TriangleMesh | Pixels, unit: float) -> None:
    """Writes a binary STL file whose unit is `unit` metres long."""
    _core.write_stl(file, plain(TriangleMesh | Pixels, shape, "shape"), unit)


def write_gdsii(file: File, shape: PlanarRegion | Pixels, layer: int = 1) -> None:
    """Writes the shape as the cell TOP, in µm."""
    _core.write_gdsii(file, plain(PlanarRegion | Pixels, shape, "shape"), layer)


@dataclass(slots=True)
class StackLayer:
    """A layer of copper or, with a permittivity, of laminate."""

    thickness: float
    permittivity: float | None = None
    loss_tangent: float = 0
    #: For copper, how the name of its Gerber file ends, such as "F.Cu".
    name: str = ""


@dataclass(slots=True)
class BoardPort:
    """A lumped port from a trace to a plane. Copper layers are counted from 1 at the top."""

    #: A name from the position file, or a point.
    at: str | _Pair
    layer: int | None = None
    reference: int | None = None
    impedance: float = 50


@dataclass(slots=True)
class BoardPart:
    """What lies between a part's two pads, in series. With nothing it is left open."""

    name: str
    resistance: float | None = None
    inductance: float | None = None
    capacitance: float | None = None


def _built(call: tuple[Any, ...]) -> Any:
    name, *arguments = call
    if name in ("Union", "Coarse"):
        arguments[0] = [_built(part) for part in arguments[0]]
    return getattr(physics, name)(*arguments)


def board_problem(
    folder: File,
    ports: Sequence[BoardPort] = (),
    parts: Sequence[BoardPart] = (),
    stackup: Sequence[StackLayer] = (),
    drill_origin: _Pair | None = None,
) -> MaxwellProblem:
    """The board of a folder of Gerber and drill files, in air within a PML."""
    board = called(
        _core.board_problem,
        {"problem.board": "board"},
        folder,
        plain(Sequence[BoardPort], ports, "ports"),
        plain(Sequence[BoardPart], parts, "parts"),
        plain(Sequence[StackLayer], stackup, "stackup"),
        plain(Sequence[_Pair], [] if drill_origin is None else [drill_origin], "drill_origin"),
    )
    return MaxwellProblem(
        domain=_built(board["domain"]),
        boundary=physics.Boundaries("pml"),
        materials=[
            Dielectric(_built(shape), epsilon, 1, sigma, loss_tangent=loss, reference_frequency=at)
            for shape, epsilon, sigma, loss, at in board["materials"]
        ],
        ports=[_built(port) for port in board["ports"]],
        elements=[
            physics.LumpedElement(
                *gap, resistance=r, inductance=henry, capacitance=c, connection="series"
            )
            for gap, (r, henry, c) in board["elements"]
        ],
    )
