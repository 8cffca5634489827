"""The constant factors of a projection, an evaluation and a rotation, for use under autograd."""

import numpy as np
from _shproj import native
from numpy.typing import ArrayLike, NDArray

from ._arguments import ending_in, matrices_of, not_negative


def basis(directions: ArrayLike, degree: int) -> NDArray[np.float64]:
    """Every basis function towards `directions` (..., 3), as (..., (degree+1)²).

    `basis(d, degree) @ np.asarray(sh)` is `sh.at(d)`. A direction may have any length, but zero gives NaN.
    """
    given = ending_in(directions, (3,), "directions")
    values = native.basis(given, not_negative(degree, "degree"))
    return values.reshape(*given.shape[:-1], values.shape[-1])


def rotation_matrix(rotation: ArrayLike, degree: int) -> NDArray[np.float64]:
    """What the orthogonal matrices `rotation` (..., 3, 3) do to coefficients, as (..., (degree+1)², (degree+1)²).

    `rotation_matrix(r, degree) @ np.asarray(sh)` is `np.asarray(sh.rotated(r))`.
    """
    given = matrices_of(rotation)
    values = native.rotation_matrices(given, not_negative(degree, "degree"))
    return values.reshape(given.shape[:-2] + values.shape[1:])


def texels(height: int, layout: str = "panorama") -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The unit direction and the solid angle of each texel of an image as `Sh.reconstruct` makes it.

    A projection is the sum over the texels of colour x `basis` x solid angle.
    """
    values = native.texels(layout, not_negative(height, "height"))
    return values[..., :3], values[..., 3]
