"""Variables, gradients by them, and optimisers that move them."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Literal, overload

from numpy.typing import DTypeLike

from . import _core
from ._tensor import Tensor, TensorLike, wrap
from ._wording import rewording_errors


class Variable(Tensor):
    """A tensor to differentiate by, which can be given new values. Integers become float64."""

    __slots__ = ()

    def __init__(
        self, values: TensorLike, dtype: DTypeLike | None = None, device: str | None = None
    ) -> None:
        start = Tensor(values, dtype, device).detach()
        if dtype is None and start.dtype.kind in "bi":
            start = start.astype(float)
        self._handle = start._handle.requiring_grad()

    def assign(self, values: TensorLike) -> None:
        """Takes other values of the same shape. What was computed from the old ones stays."""
        new = Variable(values, self.dtype, self.device)
        if new.shape != self.shape:
            raise ValueError(f"the variable has the shape {self.shape}, and the values {new.shape}")
        self._handle = new._handle


def _handle_of(tensor: object, what: str) -> _core.Tensor:
    if not isinstance(tensor, Tensor):
        raise TypeError(f"{what} must be a Tensor, not {type(tensor).__name__}")
    return tensor._handle


@overload
def grad(output: Tensor, inputs: Tensor) -> Tensor: ...
@overload
def grad(output: Tensor, inputs: Sequence[Tensor]) -> list[Tensor]: ...
def grad(output: Tensor, inputs: Tensor | Sequence[Tensor]) -> Tensor | list[Tensor]:
    """The derivatives of a real `output` of one element, by variables or what was made from them.

    They can be differentiated in turn.
    """
    if not isinstance(inputs, Sequence):
        return grad(output, [inputs])[0]
    handles = [_handle_of(each, "an input of grad") for each in inputs]
    with rewording_errors():
        return [
            wrap(each) for each in _core.grad(_handle_of(output, "the output of grad"), handles)
        ]


def _listed(variables: Variable | Iterable[Variable]) -> list[Variable]:
    listed = [variables] if isinstance(variables, Tensor) else list(variables)
    if not listed or not all(isinstance(each, Variable) for each in listed):
        raise TypeError("variables must be a Variable, or a list of at least one")
    if len(set(map(id, listed))) < len(listed):
        raise ValueError("a variable is listed twice")
    return listed


def _assign(variables: list[Variable], values: list[_core.Tensor]) -> None:
    for variable, value in zip(variables, values, strict=True):
        variable.assign(wrap(value))


class Adam:
    """The optimiser of Kingma and Ba (2015). `rate` may be changed between steps."""

    def __init__(self, variables: Variable | Iterable[Variable], rate: float = 1e-3) -> None:
        self.rate = rate
        self._variables = _listed(variables)
        self._optimizer = _core.Adam([each._handle for each in self._variables])

    def step(self, loss: Tensor) -> None:
        """Moves the variables down the gradient of a loss that was computed from all of them."""
        if not 0 <= self.rate < math.inf:
            raise ValueError(f"the rate is {self.rate}, but must be finite and at least 0")
        values = [each._handle for each in self._variables]
        with rewording_errors():
            moved = self._optimizer.step(_handle_of(loss, "the loss"), values, float(self.rate))
        _assign(self._variables, moved)


@dataclass(frozen=True)
class Minimum:
    """How `minimize` ended. It has `stalled` if no step lowers the loss, as is usual in float32."""

    status: Literal["converged", "stalled", "out_of_iterations"]
    iterations: int
    loss: float


def minimize(
    objective: Callable[[], Tensor],
    variables: Variable | Iterable[Variable],
    *,
    iterations: int = 1000,
    tolerance: float = 1e-9,
    lower: float | None = None,
    upper: float | None = None,
    progress: Callable[[int, float], object] | None = None,
) -> Minimum:
    """Lowers `objective()` by L-BFGS, until no element of its gradient is over `tolerance`.

    The bounds hold for every element. `progress` gets each iteration's number and loss. The
    variables end at the best point so far, also after an exception or Ctrl-C.
    """
    if not all(bound is None or isinstance(bound, Real) for bound in (lower, upper)):
        raise TypeError("lower and upper must each be one number, which holds for every element")
    listed = _listed(variables)
    best = [each._handle for each in listed]

    def loss_at(values: list[_core.Tensor]) -> _core.Tensor:
        for variable, value in zip(listed, values, strict=True):
            variable._handle = value
        return _handle_of(objective(), "what the objective returns")

    def on_iteration(iteration: int, loss: float, values: list[_core.Tensor]) -> None:
        best[:] = values
        if progress is not None:
            progress(iteration, loss)

    try:
        with rewording_errors():
            status, count, loss, best[:] = _core.minimize(
                best, loss_at, on_iteration, int(iterations), float(tolerance), lower, upper
            )
    finally:
        _assign(listed, best)
    return Minimum(status, count, loss)
