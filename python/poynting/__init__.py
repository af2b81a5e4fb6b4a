"""Electromagnetic simulation on a differentiable core: PINNs, FDTD, surrogates and design."""

from . import _process  # noqa: F401  It must be the first to load the extension.

# isort: off
from . import _core
from ._conversion import Conversion, OnnxModel, convert
from ._core import InputError, RunError, gpu_count
from ._functions import (
    acos, angle, asin, atan, atan2, clip, concatenate, cos, cosh, erf, exp, expm1, fft, hypot, ifft,
    log, log1p, log10, maximum, minimum, norm, rfft, sigmoid, sign, sin, sinh, softplus, sqrt,
    stack, tan, tanh, where,
)  # fmt: skip
from ._gradients import Adam, Minimum, Variable, grad, minimize
from ._model import Model, predict
from ._request import Progress
from ._runs import optimize, simulate, train
from ._simulator import Simulator
from ._summary import Summary
from ._tensor import Tensor

__version__ = _core.version()

__all__ = [
    "train", "simulate", "optimize", "predict", "Progress", "Summary", "Model", "Simulator",
    "convert", "Conversion", "OnnxModel", "InputError", "RunError", "gpu_count",
    "Tensor", "Variable", "grad", "minimize", "Minimum", "Adam",
    "acos", "angle", "asin", "atan", "atan2", "clip", "concatenate", "cos", "cosh", "erf", "exp",
    "expm1", "fft", "hypot", "ifft", "log", "log1p", "log10", "maximum", "minimum", "norm", "rfft",
    "sigmoid", "sign", "sin", "sinh", "softplus", "sqrt", "stack", "tan", "tanh", "where",
]  # fmt: skip
