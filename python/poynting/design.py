"""Shapes or fits a material cell by cell, or finds a few dimensions of a device."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias, overload

from numpy.typing import NDArray

from . import _core, fdtd
from ._model import TrainedModel
from ._solvers import SolverCallbacks, SolverResult
from ._values import Array, Numbers, list_of, plain, solved
from .physics import Field, MaxwellProblem, SweptParameter

__all__ = [
    "solve", "Goal", "Projection", "TopologyOptions", "TopologyResult", "Limit", "SearchOptions",
    "DimensionOptions", "DimensionResult",
]  # fmt: skip

_Ports: TypeAlias = Annotated[Sequence[int], list_of(int, 2, 2)]
_ProblemOf: TypeAlias = Callable[[dict[str, float]], MaxwellProblem]


@dataclass(slots=True, kw_only=True)
class Goal:
    """A power to raise or to lower: a squared magnitude at some frequencies.

    Give one of `probe`, `s`, `reflected` and `transmitted`. Probes, shots and ports count from 1.
    """

    aim: Literal["minimize", "maximize"] = "maximize"
    frequencies: Numbers
    probe: int | None = None
    #: One of that probe's fields; by default all of its E.
    field: Field | None = None
    shot: int = 1
    #: An S-parameter, as the ports (to, from).
    s: _Ports | None = None
    weight: float = 1
    #: A limit in dB that the power must keep at every frequency, in place of `aim` and `weight`,
    #: which take the mean. Either all goals have a limit, or none.
    below: float | None = None
    above: float | None = None
    #: A diffraction order on either side, by its numbers along the surface; in 2D the second is 0.
    reflected: tuple[int, int] | None = None
    transmitted: tuple[int, int] | None = None


@dataclass(slots=True)
class Projection:
    """Drives each cell to one of the bounds. The search has a stage for each sharpness."""

    sharpness: Numbers = (2, 8, 32, 128)
    threshold: float = 0.5


@dataclass(slots=True, kw_only=True)
class TopologyOptions:
    """Give either goals to reach or traces to fit."""

    goals: Sequence[Goal] = ()
    #: Measured values, laid out as the simulator's traces. Row n is at (n + 1) × interval.
    traces: Array | None = None
    #: In s; by default the time step.
    interval: float | None = None
    #: A value for each cell. By default goals start between the bounds, and a fit at the lower one.
    start: Array | None = None
    #: The radius of a cone that smooths the design, in m.
    filter_radius: float | None = None
    projection: Projection | None = None
    #: The weight of the total variation; by default 1 for a fit, and 0 for goals.
    smoothing: float | None = None
    iterations: int = 200
    max_seconds: float | None = None
    callbacks: SolverCallbacks = dataclasses.field(default_factory=SolverCallbacks)


@dataclass(frozen=True, eq=False)
class TopologyResult(SolverResult):
    """A step is an iteration of L-BFGS."""

    #: The region's property in each cell.
    values: NDArray[Any]
    #: The loss at the start and after each iteration.
    losses: NDArray[Any]


@dataclass(slots=True, kw_only=True)
class Limit:
    """A bound on a curve, such as S11 below -10 dB from 2.40 to 2.48 GHz."""

    #: The curve's name, if there are several.
    response: str | None = None
    #: Give one of the two. They are in dB for complex curves, and otherwise in the curves' unit.
    below: float | None = None
    above: float | None = None
    #: In Hz; by default the ends of the curves.
    from_: float | None = None
    to: float | None = None


@dataclass(slots=True)
class SearchOptions:
    """How a surrogate is searched for its best design."""

    goals: Sequence[Limit]
    #: The designs from which gradient descent starts.
    starts: int = 64
    seed: int = 1


@dataclass(slots=True, kw_only=True)
class DimensionOptions:
    """How designs are simulated, guided by a surrogate, until one meets the goals."""

    search: SearchOptions
    #: The most designs to simulate.
    simulations: int = 60
    #: How many of those are spread over the ranges before a surrogate guides the rest; by default 3
    #: for each parameter, and 3 more.
    first_simulations: int | None = None
    #: The steps of each surrogate's training.
    training_steps: int = 3000
    #: How each design is simulated. It needs the `frequencies` of the S-parameters.
    simulation: fdtd.Options
    callbacks: SolverCallbacks = dataclasses.field(default_factory=SolverCallbacks)


@dataclass(frozen=True, eq=False)
class DimensionResult(SolverResult):
    """The figure "margin", or "predicted_margin", says by how much the goals are met."""

    #: The best design, in SI units; empty if there is none.
    design: dict[str, float]
    #: Its curves: complex [frequencies, to, from], or as the surrogate's labels were.
    response: NDArray[Any] | None


def _topology(simulator: fdtd.Simulator, options: TopologyOptions) -> TopologyResult:
    given = plain(TopologyOptions, options, "options")
    sections = {**simulator._sections, "design.": "options."}
    return solved(TopologyResult, _core.solve_topology, sections, simulator._simulator, given)


def _search(
    surrogate: TrainedModel, options: SearchOptions, bounds: Sequence[SweptParameter] = ()
) -> DimensionResult:
    return solved(
        DimensionResult,
        _core.search_surrogate,
        {"design.": "options."},
        surrogate._model,
        plain(SearchOptions, options, "options"),
        plain(Sequence[SweptParameter], bounds, "bounds"),
    )


def _dimensions(
    parameters: Sequence[SweptParameter], problem_of: _ProblemOf, options: DimensionOptions
) -> DimensionResult:
    sections = {f"design.{name}": f"options.search.{name}" for name in ("goals", "starts", "seed")}
    return solved(
        DimensionResult,
        _core.solve_dimensions,
        sections | {"design.": "options.", "solver.": "options.simulation."},
        plain(Sequence[SweptParameter], parameters, "parameters"),
        plain(_ProblemOf, problem_of, "problem_of"),
        plain(DimensionOptions, options, "options"),
    )


@overload
def solve(simulator: fdtd.Simulator, /, options: TopologyOptions) -> TopologyResult: ...
@overload
def solve(
    surrogate: TrainedModel, /, options: SearchOptions, bounds: Sequence[SweptParameter] = ...
) -> DimensionResult: ...
@overload
def solve(
    parameters: Sequence[SweptParameter], /, problem_of: _ProblemOf, options: DimensionOptions
) -> DimensionResult: ...
def solve(subject: Any, /, *arguments: Any, **keywords: Any) -> SolverResult:
    """Finds a design, in one of three ways.

    `solve(simulator, options)` shapes or fits the material of the simulator's region.
    `solve(surrogate, options, bounds)` searches a trained surrogate, and simulates nothing.
    `solve(parameters, problem_of, options)` simulates designs until one meets the goals;
    `problem_of` takes the parameters' values by name, and gives a problem with ports.
    """
    if isinstance(subject, fdtd.Simulator):
        return _topology(subject, *arguments, **keywords)
    if isinstance(subject, TrainedModel):
        return _search(subject, *arguments, **keywords)
    return _dimensions(subject, *arguments, **keywords)
