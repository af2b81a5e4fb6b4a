"""Models and configs from elsewhere, and for elsewhere."""

import operator
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

from . import _core
from ._config import PathLike
from ._operands import handle_of
from ._tensor import Tensor, TensorLike, wrap
from ._variables import Variable
from ._wording import reworded, rewording_errors


def _path(file: PathLike | None) -> Path | None:
    return None if file is None else Path(file)


@dataclass(frozen=True)
class Conversion:
    """What `convert` found. `passed` is false for an unsupported operator or a differing layer."""

    report: str
    passed: bool
    figures: dict[str, float]


def convert(
    input: PathLike,
    output: PathLike | None = None,
    *,
    bits: int | None = None,
    max_error: float | None = None,
    float64: bool = False,
    rules: PathLike | None = None,
    analyze: bool = False,
    compare: PathLike | None = None,
    tolerance: float = 1e-4,
    threshold: float | None = None,
    thickness: float | None = None,
) -> Conversion:
    """Does what maxwell_convert does with the flags of these names."""
    bits = None if bits is None else operator.index(bits)
    with rewording_errors():
        report, passed, figures, doubts = _core.convert(
            Path(input), _path(output), bits, max_error, float64, _path(rules), analyze,
            _path(compare), tolerance, threshold, thickness,
        )  # fmt: skip
    for doubt in doubts:
        warnings.warn(reworded(doubt), stacklevel=2)
    return Conversion(report, passed, figures)


class OnnxModel:
    """An ONNX model as a function of tensors, whose `parameters` can be trained."""

    def __init__(self, file: PathLike, rules: PathLike | None = None) -> None:
        self._model = _core.onnx_model(Path(file), _path(rules))
        self._parameters = {
            name: Variable(wrap(value)) for name, value in self._model.parameters().items()
        }

    @property
    def input_names(self) -> list[str]:
        return self._model.input_names()

    @property
    def output_names(self) -> list[str]:
        return self._model.output_names()

    @property
    def parameters(self) -> Mapping[str, Variable]:
        return MappingProxyType(self._parameters)

    def __call__(self, *inputs: TensorLike) -> list[Tensor]:
        """A tensor for each output."""
        outputs = self._model.answers(self._weights(), [handle_of(each) for each in inputs])
        return [wrap(each) for each in outputs]

    def save(self, file: PathLike) -> None:
        """As .onnx or .h5, with the parameters as they are now."""
        self._model.save(self._weights(), Path(file))

    def _weights(self) -> list[_core.Tensor]:
        return [handle_of(each) for each in self._parameters.values()]
