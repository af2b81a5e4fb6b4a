"""Functions of tensors. They have NumPy's meanings, and take its arrays and numbers too."""

from collections.abc import Callable, Iterable

from ._tensor import Axes, Tensor, TensorLike, apply, reduce


def _elementwise(name: str) -> Callable[[TensorLike], Tensor]:
    def function(x: TensorLike, /) -> Tensor:
        return apply(name, x)

    function.__name__ = function.__qualname__ = name
    function.__doc__ = f"The {name} of each element."
    return function


acos = _elementwise("acos")
angle = _elementwise("angle")
asin = _elementwise("asin")
atan = _elementwise("atan")
cos = _elementwise("cos")
cosh = _elementwise("cosh")
erf = _elementwise("erf")
exp = _elementwise("exp")
expm1 = _elementwise("expm1")
log = _elementwise("log")
log10 = _elementwise("log10")
log1p = _elementwise("log1p")
sigmoid = _elementwise("sigmoid")
sign = _elementwise("sign")
sin = _elementwise("sin")
sinh = _elementwise("sinh")
softplus = _elementwise("softplus")
sqrt = _elementwise("sqrt")
tan = _elementwise("tan")
tanh = _elementwise("tanh")


def atan2(y: TensorLike, x: TensorLike, /) -> Tensor:
    """The angle of the point (x, y)."""
    return apply("atan2", y, x)


def hypot(x: TensorLike, y: TensorLike, /) -> Tensor:
    """The length of (x, y)."""
    return apply("hypot", x, y)


def maximum(x: TensorLike, y: TensorLike, /) -> Tensor:
    """The larger; at a tie each gets half of the derivative."""
    return apply("maximum", x, y)


def minimum(x: TensorLike, y: TensorLike, /) -> Tensor:
    """The smaller; at a tie each gets half of the derivative."""
    return apply("minimum", x, y)


def clip(x: TensorLike, lower: TensorLike, upper: TensorLike, /) -> Tensor:
    """x, held between the bounds."""
    return minimum(maximum(x, lower), upper)


def where(condition: TensorLike, x: TensorLike, y: TensorLike, /) -> Tensor:
    """x where the condition holds, and y elsewhere."""
    return apply("where", condition, x, y)


def norm(x: TensorLike, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """The Euclidean norm, whose derivative at zero is zero."""
    return reduce("norm", x, axis, keepdims)


def concatenate(parts: Iterable[TensorLike], /, axis: int = 0) -> Tensor:
    """Joins the parts along an axis that they have."""
    return apply("concatenate", *parts, integers=[axis])


def stack(parts: Iterable[TensorLike], /, axis: int = 0) -> Tensor:
    """Joins the parts along a new axis."""
    return apply("stack", *parts, integers=[axis])


def fft(x: TensorLike, /, *, axis: int = -1) -> Tensor:
    """The discrete Fourier transform, with exp(-2πi jk/n)."""
    return apply("fft", x, integers=[axis])


def ifft(x: TensorLike, /, *, axis: int = -1) -> Tensor:
    """The inverse of `fft`."""
    return apply("ifft", x, integers=[axis])


def rfft(x: TensorLike, /, *, axis: int = -1) -> Tensor:
    """The first n // 2 + 1 terms of the transform of a real x."""
    return apply("rfft", x, integers=[axis])
