"""What an FDTD run records, in SI units.

Snapshots, spectra and custom monitors sample the centres of `cells` equal cells between the corners
`min` and `max`, which may span a plane, a line or a point. By default that is the whole domain at
the grid's resolution. With planes of symmetry, places may lie anywhere in the whole structure.
"""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from numpy.typing import NDArray

from ._values import Array, Integers, Numbers
from .physics import Box, Field, Vector


@dataclass(slots=True)
class Probe:
    """Records one field, or by default all, after every step."""

    position: Vector
    field: Field | None = None


@dataclass(slots=True, kw_only=True)
class Snapshots:
    """Records all fields at some times."""

    #: The frames are at the ends of so many equal parts of the duration; 0 for none.
    count: int | None = None
    #: Rising times, in place of `count`.
    times: Numbers = ()
    min: Vector | None = None
    max: Vector | None = None
    cells: Integers = ()


@dataclass(slots=True, kw_only=True)
class Spectra:
    """A DFT monitor: the phasors of all fields, for exp(jωt), over that of the shot's waveform."""

    #: Rising frequencies; by default those of the options.
    frequencies: Numbers = ()
    min: Vector | None = None
    max: Vector | None = None
    cells: Integers = ()


@dataclass(slots=True, kw_only=True)
class FarField:
    """Records the radiation pattern, by a near-to-far field transformation."""

    #: Up to 256 rising frequencies; by default those of the options.
    frequencies: Numbers = ()
    #: The angle between directions, in degrees, which must divide 90; by default 5, or 1 in 2D.
    step: float | None = None


@dataclass(slots=True)
class CustomMonitor:
    """Reduces the fields while they are computed, such as to their peak at each point."""

    #: The dataset "custom/<name>/values" has what `gather` gave last in each shot.
    name: str
    #: Takes what it gave last in this shot, which is None at first, the next times and the fields
    #: at those, as [times, x, y, z, fields] without z in 2D. H is half a step earlier than E.
    gather: Callable[[NDArray[Any] | None, NDArray[Any], NDArray[Any]], Array]
    _: KW_ONLY
    #: By default all.
    fields: Sequence[Field] = ()
    min: Vector | None = None
    max: Vector | None = None
    cells: Integers = ()
    #: The number of steps from one of its times to the next.
    every: int = 1


@dataclass(slots=True, kw_only=True)
class Monitors:
    """All that a run records, beside the ports' voltages."""

    probes: Sequence[Probe] = ()
    #: Without them, 12 coarse frames are kept while the pulses cross the domain; in 3D, on a plane.
    snapshots: Snapshots | None = None
    #: The time that the snapshots' `count` divides, if it is less than the duration.
    snapshots_end: float | None = None
    spectra: Spectra | None = None
    #: The mean power through each box is recorded at the options' frequencies: along its axis if
    #: the box is flat, and otherwise outward.
    flux: Sequence[Box] = ()
    far_field: FarField | None = None
    custom: Sequence[CustomMonitor] = ()
    #: Records the diffraction orders of a plane wave on a periodic structure, at the options'
    #: frequencies. Those of an oblique wave are always recorded.
    diffraction: bool = False
