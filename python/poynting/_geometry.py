"""Shapes, in metres. A 2D problem lies in the plane z = 0, and its shapes have no end along z."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._operands import handle_of
from ._values import Rule, list_of

#: A point or a direction. Leave out the components that the problem does not have.
Vector: TypeAlias = Annotated[Sequence[float] | NDArray[Any], list_of(float, 1, 3)]
_Pair: TypeAlias = Annotated[Sequence[float] | NDArray[Any], list_of(float, 2, 2)]
_Vertices: TypeAlias = Annotated[Sequence[_Pair] | NDArray[Any], list_of(_Pair)]
Axis: TypeAlias = Literal["x", "y", "z"]


def _array_of(fits: Callable[[NDArray[np.float64]], Any], wanted: str) -> Rule:
    def convert(value: Any, key: str) -> _core.Tensor:
        array = np.asarray(value, dtype=np.float64)
        if not fits(array):
            raise _core.InputError(f"{key} must be {wanted}")
        return handle_of(array)

    return Rule("an array", lambda x: x is not None, convert)


_Points: TypeAlias = Annotated[ArrayLike, _array_of(lambda x: x.shape[1:] == (3,), "rows of 3")]
_Corners: TypeAlias = Annotated[
    ArrayLike,
    _array_of(
        lambda x: x.shape[1:] == (3,) and np.all((x == np.round(x)) & (abs(x) < 2**53)),
        "rows of 3 whole numbers",
    ),
]
_Bits: TypeAlias = Annotated[ArrayLike, _array_of(lambda x: np.isin(x, (0, 1)).all(), "0 or 1")]


@dataclass(slots=True)
class Box:
    """Its corners may be equal along some axes, which makes it a sheet or a wire."""

    min: Vector
    max: Vector


@dataclass(slots=True)
class Circle:
    """A disc, in 2D."""

    center: Vector
    radius: float


@dataclass(slots=True)
class Sphere:
    """A ball, in 3D."""

    center: Vector
    radius: float


@dataclass(slots=True)
class Cylinder:
    """A rod, in 3D. With no height it is a flat disc."""

    center: Vector
    radius: float
    height: float = 0
    axis: Axis = "z"


@dataclass(slots=True)
class Polygon:
    """In 3D it is drawn out over `range` along `axis`, and `vertices` give the two other axes."""

    vertices: _Vertices
    axis: Axis = "z"
    range: _Pair = (0, 0)


@dataclass(slots=True)
class PlanarRegion:
    """Polygons with holes: a point is inside if an odd number of the outlines enclose it."""

    outlines: Sequence[_Vertices]
    axis: Axis = "z"
    range: _Pair = (0, 0)


@dataclass(slots=True)
class TriangleMesh:
    """The inside of closed shells, in 3D. A row of `triangles` numbers three `vertices`, from 0."""

    vertices: _Points
    triangles: _Corners


@dataclass(slots=True)
class Pixels:
    """The cells that are 1 of an array [x, y] or [x, y, z] that fills a box."""

    min: Vector
    max: Vector
    values: _Bits


@dataclass(slots=True)
class Union:
    """The points that lie in any of the shapes."""

    shapes: Sequence[AnyShape]


@dataclass(slots=True)
class Intersection:
    """The points that lie in all of the shapes."""

    shapes: Sequence[AnyShape]


@dataclass(slots=True)
class Difference:
    """The first shape less the others."""

    shapes: Sequence[AnyShape]


@dataclass(slots=True)
class Mirror:
    """A reflection in the plane where the coordinate along `axis` is `at`."""

    axis: Axis = "x"
    at: float = 0


@dataclass(slots=True)
class Rotation:
    """A turn by `angle` degrees about an axis through `center`, by the right-hand rule."""

    angle: float
    axis: Axis = "z"
    center: Vector = (0, 0, 0)


@dataclass(slots=True)
class Repetition:
    """`count` copies, of which number n is rotated n times and then moved by n steps."""

    count: int
    step: Vector = (0, 0, 0)
    rotate: Rotation | None = None


@dataclass(slots=True)
class Transformed:
    """The union of the shapes, mirrored, rotated, moved and repeated, in that order."""

    shapes: Sequence[AnyShape]
    mirror: Mirror | None = None
    rotate: Rotation | None = None
    move: Vector = (0, 0, 0)
    repeat: Sequence[Repetition] = ()


@dataclass(slots=True)
class Coarse:
    """The union of the shapes, whose details under `min_feature` get no finer cells in FDTD."""

    shapes: Sequence[AnyShape]
    min_feature: float


AnyShape: TypeAlias = (
    Box | Circle | Sphere | Cylinder | Polygon | PlanarRegion | TriangleMesh | Pixels
    | Union | Intersection | Transformed | Coarse | Difference
)  # fmt: skip
