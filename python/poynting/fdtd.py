"""Solves Maxwell's equations in time on Yee's grid, and differentiates the solution."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, ClassVar, Literal

from . import _core
from ._fdtd_result import Grid, Lines, Result
from ._monitors import CustomMonitor, FarField, Monitors, Probe, Snapshots, Spectra
from ._solvers import Diagnostic, SolverCallbacks
from ._tensor import Tensor, wrap
from ._values import Array, Numbers, called, plain, received, solved
from .physics import Box, MaxwellProblem, Vector

__all__ = [
    "solve", "solve_modes", "check", "Options", "Monitors", "Probe", "Snapshots", "Spectra",
    "FarField", "CustomMonitor", "Result", "Grid", "Lines", "Simulator", "DesignRegion", "Range",
]  # fmt: skip

_SECTIONS = {"solver.": "options.", "monitors.": "options.monitors."}


@dataclass(slots=True, kw_only=True)
class Options:
    """How an FDTD run is made."""

    precision: Literal["float32", "float64"] = "float32"
    #: In m, for all axes or for each. By default the grid is graded, and is refined until the
    #: results meet the tolerance.
    cell: float | Vector | None = None
    #: The time step, as a fraction of Courant's limit or in s. By default it is 0.99 of the limit.
    #: With a time_step or steps, the default grid is uniform and is not refined.
    courant: float | None = None
    time_step: float | None = None
    #: The steps of a shot, in place of the problem's duration.
    steps: int | None = None
    #: The least number of cells in the layer outside each "pml" face.
    pml_cells: int = 10
    #: That layer. "plain" is a CPML, "passive" has graded conductivities that cannot create energy,
    #: and "automatic" gives each face the kind and the thickness that keep this problem stable.
    absorber: Literal["automatic", "passive", "plain"] = "automatic"
    #: The rising frequencies of S-parameters and fluxes, in Hz.
    frequencies: Numbers = ()
    #: Whether the sources share one run from rest. Each port has a shot of its own.
    shots: Literal["together", "separate"] = "together"
    #: A shot ends once its sources have, and its energy is under this fraction of the peak.
    stop_below: float | None = None
    monitors: Monitors = field(default_factory=Monitors)
    device: str = "cpu"
    callbacks: SolverCallbacks = field(default_factory=SolverCallbacks)
    #: The largest error of any complex S, by default 0.02, or without S-parameters the relative L2
    #: error of the worst result, by default 0.01.
    tolerance: float | None = None
    #: No grid after the second is begun if that would take the run past this time, in s.
    max_seconds: float = 600
    #: Takes just this one of the automatic grids, with about 6 × refinement cells in a wavelength.
    refinement: int | None = None
    #: All the grid's lines, and lines that an automatic grid must have.
    lines: Lines = field(default_factory=Lines)
    extra_lines: Lines = field(default_factory=Lines)
    #: Whether curved shapes, thin wires and metals are modelled between the nodes.
    conformal: bool = True


def _run(problem: MaxwellProblem, options: Options | None, only_checks: bool) -> Result:
    return solved(
        Result,
        _core.solve_fdtd,
        _SECTIONS,
        plain(MaxwellProblem, problem, "problem"),
        plain(Options, Options() if options is None else options, "options"),
        only_checks,
    )


def solve(problem: MaxwellProblem, options: Options | None = None) -> Result:
    """Simulates a problem that has a value for each parameter, by default until it has settled.

    An InputError names the faulty value, and a RunError says that a result is not finite.
    """
    return _run(problem, options, only_checks=False)


def solve_modes(problem: MaxwellProblem, options: Options) -> Result:
    """Finds the modes of the wave ports at the options' frequencies, without a run in time.

    The result's datasets start with "modes/".
    """
    return solved(
        Result,
        _core.solve_modes,
        _SECTIONS,
        plain(MaxwellProblem, problem, "problem"),
        plain(Options, options, "options"),
    )


def check(problem: MaxwellProblem, options: Options | None = None) -> Result:
    """Gives the grid that `solve` would use and the warnings that it would start with."""
    return _run(problem, options, only_checks=True)


@dataclass(slots=True)
class Range:
    """The bounds of a material's property. By default the lower one is a vacuum's value."""

    min: float | None = None
    max: float | None = None


@dataclass(slots=True)
class DesignRegion:
    """A box whose material is given cell by cell. Its corners move to the nearest nodes."""

    min: Vector
    max: Vector
    _: KW_ONLY
    #: What will mainly vary, and how far. The default cell resolves its highest value, and the time
    #: step is stable down to its lowest.
    property: Literal["permittivity", "conductivity", "permeability"] = "permittivity"
    bounds: Range = field(default_factory=Range)
    #: The highest frequency that will be taken from the traces, in Hz, if the default cell must
    #: resolve more than the sources' band.
    max_frequency: float = 0
    #: The least width in m of any line, gap, dot or hole of a design.
    min_feature: float | None = None


def _inputs(*values: Array | None) -> dict[str, Any]:
    names = "permittivity", "conductivity", "permeability", "amplitudes"
    pairs = zip(names, values, strict=True)
    return {"class": "Inputs"} | {name: plain(Array | None, value, name) for name, value in pairs}


class Simulator:
    """An FDTD run as an operation on tensors, which threads may share.

    The problem needs a probe or a port, and no initial fields. As a design takes hundreds of runs,
    the default cell is coarser than that of `solve`.
    """

    _sections: ClassVar[Mapping[str, str]] = _SECTIONS | {
        "design.region": "region",
        "design.bounds": "region.bounds",
    }

    def __init__(self, problem: MaxwellProblem, options: Options, region: DesignRegion) -> None:
        self._simulator = called(
            _core.simulator,
            self._sections,
            plain(MaxwellProblem, problem, "problem"),
            plain(Options, options, "options"),
            plain(DesignRegion, region, "region"),
        )

    def traces(
        self,
        *,
        permittivity: Array | None = None,
        conductivity: Array | None = None,
        permeability: Array | None = None,
        amplitudes: Array | None = None,
    ) -> Tensor:
        """The probes' fields and then the ports' voltages, as [steps, shots, columns] in SI units.

        Row n is at (n + 1) × time_step. A material has a value for each of the region's cells, and
        what is left out stays as the problem has it. The result has first derivatives.
        """
        inputs = _inputs(permittivity, conductivity, permeability, amplitudes)
        return wrap(called(self._simulator.traces, self._sections, inputs))

    __call__ = traces

    def phasors(self, traces: Array, frequencies: Numbers) -> Tensor:
        """The DFT of traces over that of each shot's waveform, as [frequencies, shots, columns]."""
        return self._transformed(self._simulator.phasors, traces, frequencies)

    def sparameters(self, traces: Array, frequencies: Numbers) -> Tensor:
        """The S-parameters from traces, as complex [frequencies, to, from]."""
        return self._transformed(self._simulator.sparameters, traces, frequencies)

    def diffraction(self, traces: Array, frequencies: Numbers) -> Tensor:
        """The fraction of the incident power in each of `orders`, from traces, as [frequencies, 2,
        orders]: reflected and then transmitted. It needs `Monitors.diffraction`."""
        return self._transformed(self._simulator.diffraction, traces, frequencies)

    @property
    def orders(self) -> list[tuple[int, int]]:
        """The orders' numbers along the two axes of the surface; in 2D the second is 0."""
        return [(m, n) for m, n in called(self._simulator.orders, self._sections)]

    def _transformed(
        self, transform: Callable[..., _core.Tensor], traces: Array, frequencies: Numbers
    ) -> Tensor:
        arguments = plain(Array, traces, "traces"), plain(Numbers, frequencies, "frequencies")
        return wrap(called(transform, self._sections, *arguments))

    def solve(
        self,
        *,
        permittivity: Array | None = None,
        conductivity: Array | None = None,
        permeability: Array | None = None,
        amplitudes: Array | None = None,
        callbacks: SolverCallbacks | None = None,
    ) -> Result:
        """A whole run with these inputs, with all monitors and checks but no derivatives."""
        inputs = _inputs(permittivity, conductivity, permeability, amplitudes)
        hooks = plain(SolverCallbacks, callbacks or SolverCallbacks(), "callbacks")
        return solved(Result, self._simulator.solve, self._sections, inputs, hooks)

    @property
    def region_shape(self) -> tuple[int, ...]:
        """The region's cells along each axis."""
        return tuple(self._simulator.region_shape())

    @property
    def region(self) -> Box:
        """The region on the grid's nodes, in m."""
        return received(Box, self._simulator.region())

    @property
    def grid(self) -> Grid:
        return received(Grid, self._simulator.grid())

    @property
    def time_step(self) -> float:
        return self.grid.time_step

    @property
    def columns(self) -> list[str]:
        """The names of the traces' columns, such as "probe 1 Ez"."""
        return self._simulator.columns()

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The warnings about the grid, such as of a feature that it loses."""
        found = self._simulator.diagnostics()
        return [called(received, self._sections, Diagnostic, each) for each in found]

    @property
    def gradient_bytes(self) -> float:
        """The memory that a gradient by the region's property takes."""
        return self._simulator.gradient_bytes()
