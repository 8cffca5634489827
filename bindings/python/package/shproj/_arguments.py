"""Arguments in the form that the native half takes."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray


def ending_in(values: ArrayLike, tail: tuple[int, ...], name: str, dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """A contiguous array whose last dimensions are `tail`."""
    array = np.require(values, dtype, ["C", "A", "E"])
    if array.shape[-len(tail) :] != tail:
        raise ValueError(f"{name} must have the shape (..., {', '.join(map(str, tail))}), not {array.shape}")
    return array


def matrices_of(rotation: ArrayLike) -> NDArray[np.float64]:
    """From an array, or from SciPy's `Rotation`."""
    return ending_in(rotation.as_matrix() if hasattr(rotation, "as_matrix") else rotation, (3, 3), "rotation")


def not_negative(number: int, name: str) -> int:
    if operator.index(number) < 0:
        raise ValueError(f"{name} must be 0 or more, not {number}")
    return number
