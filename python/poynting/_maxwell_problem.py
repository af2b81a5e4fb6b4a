"""A problem of Maxwell's equations, in SI units, whatever the solver:

    ε ∂t E = curl H - σ E + S      μ ∂t H = -curl E + S

A source S is minus an electric or magnetic current density.
"""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any, Literal, TypeAlias

from numpy.typing import NDArray

from . import _core
from ._formulas import Formula
from ._geometry import AnyShape, Box, Vector
from ._parameters import Observations, SweptParameter, Unknown
from ._values import list_of
from ._waveforms import AnyWaveform

#: "te" has the fields Ex, Ey and Hz in 2D, "tm" has Hx, Hy and Ez, and "full" has all six in 3D.
Equation: TypeAlias = Literal["te", "tm", "full"]
Field: TypeAlias = Literal["Ex", "Ey", "Ez", "Hx", "Hy", "Hz"]
#: A "pml" lies outside the domain. "periodic" must be on both faces of an axis.
BoundaryCondition: TypeAlias = Literal["pec", "pmc", "periodic", "pml", "mur1", "mur2"]
#: A plane with the structure's mirror image behind it: "electric" if E is normal to it, and
#: "magnetic" if E lies along it. The problem's values and all results are those of the whole.
Symmetry: TypeAlias = Literal["electric", "magnetic"]
_Face: TypeAlias = BoundaryCondition | Symmetry | None
_Position: TypeAlias = Annotated[Sequence[float | str] | NDArray[Any], list_of(float | str, 1, 3)]


@dataclass(slots=True)
class Drude:
    """Adds -fp² / (f² - jfγ) to the relative permittivity. Both values are in Hz, not rad/s."""

    plasma_frequency: float
    damping: float = 0


@dataclass(slots=True)
class Lorentz:
    """Adds strength × f0² / (f0² - f² + jfγ) to the relative permittivity, with f0 and γ in Hz."""

    strength: float
    frequency: float
    damping: float = 0


@dataclass(slots=True)
class Debye:
    """Adds strength / (1 + jωτ) to the relative permittivity, with τ in s."""

    strength: float
    relaxation_time: float


@dataclass(slots=True)
class Dielectric:
    """Any medium that fields enter. In a graded one, the formulas depend on x, y and z."""

    shape: AnyShape
    #: Relative; with poles, the value at high frequencies.
    permittivity: Formula = 1
    #: Relative.
    permeability: Formula = 1
    #: In S/m.
    conductivity: Formula = 0
    drude: Sequence[Drude] = ()
    lorentz: Sequence[Lorentz] = ()
    debye: Sequence[Debye] = ()
    #: Over the whole band. Causality then makes the permittivity fall slowly with the frequency.
    loss_tangent: float = 0
    #: Where such a medium has its permittivity, in Hz; by default in the middle of the band.
    reference_frequency: float | None = None
    #: The constants along x, y and z of an anisotropic medium, each in place of its one number.
    permittivities: Vector | None = None
    permeabilities: Vector | None = None
    conductivities: Vector | None = None
    #: The root-mean-square roughness of a metal's surface, in m.
    roughness: float = 0


def named_material(name: str, shape: AnyShape) -> Dielectric:
    """A common metal or laminate, such as "copper" or "ro4003c"."""
    return Dielectric(shape, **_core.material_constants(name))


@dataclass(slots=True)
class PerfectConductor:
    """A perfect electric conductor. It may be a sheet or a wire of no thickness."""

    shape: AnyShape


@dataclass(slots=True)
class ResistiveSheet:
    """Its shape has no thickness along just one axis. The resistance is in Ω for a square."""

    shape: AnyShape
    sheet_resistance: float


AnyMaterial: TypeAlias = Dielectric | PerfectConductor | ResistiveSheet


@dataclass(slots=True)
class Domain:
    """The corners of a box, in m. A problem has either a duration, in s, or a frequency."""

    coord_min: Vector
    coord_max: Vector
    duration: float | None = None


@dataclass(slots=True)
class Boundaries:
    """What holds on the domain's faces: `Boundaries("pml", y_min="magnetic")`."""

    #: It holds on each face that has no condition of its own.
    all: _Face = None
    _: KW_ONLY
    x_min: _Face = None
    x_max: _Face = None
    y_min: _Face = None
    y_max: _Face = None
    z_min: _Face = None
    z_max: _Face = None


@dataclass(slots=True)
class Current:
    """A source on the right side of one field's equation."""

    field: Field
    #: In m. Each coordinate is a number or a parameter's name.
    position: _Position
    _: KW_ONLY
    #: The standard deviation of a Gaussian profile, in m. Without it the source is a point.
    sigma: float | None = None
    #: The integral of S: in 2D, A for a field of E and V for one of H; in 3D, A m and V m.
    amplitude: float = 1
    #: A problem with a duration needs a waveform. One with a frequency takes a phase, in degrees.
    waveform: AnyWaveform | None = None
    phase: float | None = None


@dataclass(slots=True)
class PlaneWave:
    """A total-field/scattered-field source: the wave fills a box, and outside is the scattering."""

    #: Where it travels. It may have any length but zero.
    direction: Vector
    _: KW_ONLY
    #: The direction of E, in 3D only. In TE it is a quarter turn to the left, and in TM along z.
    polarization: Vector | None = None
    #: The box. By default the solver chooses one just inside the domain.
    region: Box | None = None
    #: The peak of E, in V/m.
    amplitude: float = 1
    #: The waveform holds at the corner where the wave enters, and the phase at the origin.
    waveform: AnyWaveform | None = None
    phase: float | None = None


@dataclass(slots=True)
class UniformCurrent:
    """A current that is the same all over a line, a sheet or a volume."""

    field: Field
    #: The corners of a box, in m. It may be flat along some axes, but not along all.
    min: Vector
    max: Vector
    _: KW_ONLY
    #: The integral of S across the flat axes. For a field of E that is a line's current in A in
    #: 3D, and in A/m for a sheet, or for a line in 2D.
    amplitude: float = 1
    waveform: AnyWaveform | None = None


@dataclass(slots=True)
class GaussianBeam:
    """A Gaussian beam, which starts one way from a plane in one lossless medium."""

    #: The centre of its waist, in m. It may lie on either side of the plane, or outside the domain.
    focus: Vector
    direction: Vector
    #: The radius at which E has fallen to 1 / e there, in m, at the waveform's frequency.
    waist: float
    _: KW_ONLY
    #: The direction of E, as for a plane wave.
    polarization: Vector | None = None
    #: The plane, as a flat box; by default across the domain, a twentieth of it from the face.
    region: Box | None = None
    #: The peak of E at the focus, in V/m.
    amplitude: float = 1
    #: It must have a frequency: Modulated, Ricker or Continuous.
    waveform: AnyWaveform | None = None


AnySource: TypeAlias = Current | PlaneWave | UniformCurrent | GaussianBeam


@dataclass(slots=True)
class LumpedPort:
    """A generator with its resistor, across a gap between two conductors. Ports need 3D."""

    #: The corners of the gap's box, in m. The box may be flat or a line.
    min: Vector
    max: Vector
    #: Along an axis, across the gap, towards the positive terminal.
    direction: Vector
    #: The resistor, and the reference of the S-parameters, in Ω.
    impedance: float = 50
    #: The generator's voltage, in V; by default a pulse that covers the solver's frequencies.
    waveform: AnyWaveform | None = None


@dataclass(slots=True)
class WavePort:
    """Launches and measures the modes of a guide or a line. Each mode is a port of S."""

    #: The corners of a flat box across the guide, in m. The modes' fields are zero outside it.
    min: Vector
    max: Vector
    #: Along an axis, into the device.
    direction: Vector
    #: How many, from the highest effective index down.
    modes: int = 1
    #: How far the reference plane lies from the box along the direction, in m.
    reference_shift: float = 0
    #: If given, a line's S-parameters refer to this impedance in Ω, and not to its own.
    impedance: float | None = None
    #: By default a pulse that keeps clear of the cutoffs.
    waveform: AnyWaveform | None = None
    #: Its place among all ports, from 0. By default the wave ports follow the lumped ones.
    place: int | None = None


@dataclass(slots=True)
class LumpedElement:
    """A resistor, an inductor and a capacitor across a gap, in Ω, H and F. Give at least one."""

    min: Vector
    max: Vector
    direction: Vector
    _: KW_ONLY
    resistance: float | None = None
    inductance: float | None = None
    capacitance: float | None = None
    connection: Literal["parallel", "series"] = "parallel"


@dataclass(slots=True, kw_only=True)
class MaxwellProblem:
    """A problem for `fdtd.solve` or `pinn.solve`."""

    equation: Equation = "full"
    domain: Domain
    #: In Hz, or a parameter's name. It asks for the steady state: the fields are then the real
    #: parts of phasors × exp(jωt).
    frequency: float | str | None = None
    boundary: Boundaries = dataclasses.field(default_factory=Boundaries)
    #: Later ones lie on top. The rest is vacuum.
    materials: Sequence[AnyMaterial] = ()
    sources: Sequence[AnySource] = ()
    ports: Sequence[LumpedPort] = ()
    wave_ports: Sequence[WavePort] = ()
    elements: Sequence[LumpedElement] = ()
    #: Fields at t = 0, in V/m or A/m, as formulas of x, y, z and the parameters. The others are 0.
    initial: Mapping[Field, Formula] = dataclasses.field(default_factory=dict)
    parameters: Sequence[SweptParameter] = ()
    unknowns: Sequence[Unknown] = ()
    observations: Observations | None = None
    #: Bloch's wave vector k, in rad/m: from one periodic face to the other, at a distance a, the
    #: fields gain the factor exp(-j k·a). An oblique plane wave brings its own.
    wave_vector: Vector | None = None
