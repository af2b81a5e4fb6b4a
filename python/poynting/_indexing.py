"""NumPy's indexing, in operations that have derivatives."""

import math
from typing import Any

import numpy as np

from . import _core


def _is_basic(part: Any) -> bool:
    is_position = isinstance(part, int | np.integer) and not isinstance(part, bool)
    return is_position or part is None or part is Ellipsis or isinstance(part, slice)


def indexed(x: _core.Tensor, key: Any) -> _core.Tensor:
    parts = key if isinstance(key, tuple) else (key,)
    shape = x.shape()
    if not all(map(_is_basic, parts)):
        positions = np.asarray(np.arange(math.prod(shape)).reshape(shape)[key], order="C")
        return _core.apply(
            "take",
            [_core.apply("reshape", [x], [math.prod(shape)]), _core.from_numpy(positions)],
            [],
        )

    # NumPy checks the key, on an array that takes no memory.
    result_shape = np.broadcast_to(0, shape)[key].shape
    axis = 0
    for part in parts:
        if part is Ellipsis:
            axis += len(shape) - sum(each is not None and each is not Ellipsis for each in parts)
        elif part is not None:
            x = _sliced(x, axis, range(shape[axis])[part])
            axis += 1
    return x if tuple(x.shape()) == result_shape else _core.apply("reshape", [x], result_shape)


def _sliced(x: _core.Tensor, axis: int, picked: int | range) -> _core.Tensor:
    if isinstance(picked, int):
        picked = range(picked, picked + 1)
    length = x.shape()[axis]
    if picked == range(length):
        return x
    if not picked:
        picked = range(0)
    # A stop before the first element must not count from the end.
    stop = picked.stop if picked.stop >= 0 else -length - 1
    return _core.apply("slice", [x], [axis, picked.start, stop, picked.step])
