"""Coefficients that know what they represent."""

import math
import os
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from _shproj import native
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._arguments import ending_in, matrices_of, not_negative

Path: TypeAlias = str | os.PathLike[str]
Quantity: TypeAlias = Literal["radiance", "irradiance", "diffuse"]
Convention: TypeAlias = Literal["plain", "pyshtools", "ducc0", "e3nn", "splat"]


class Sun(NamedTuple):
    """A compact source, as a directional light. In a batch, an item that has none holds zeros."""

    direction: NDArray[np.float64]
    """The unit vector towards it, (..., 3)."""
    irradiance: NDArray[np.float64]
    """The red, green and blue that fall on a surface facing it, (..., 3)."""
    angular_radius: NDArray[np.float64]
    """In radians, (...)."""


class Sh:
    """An RGB function on the sphere as coefficients, or a batch of such functions. It never changes.

    `np.asarray(sh)` has the shape (..., (degree+1)², 3). Indexing picks from the batch.
    """

    _lights: native.Lights
    _batch_shape: tuple[int, ...]

    def __init__(
        self, coefficients: "ArrayLike | Sequence[Sh]", quantity: Quantity | None = None, source: str | None = None
    ) -> None:
        """From `coefficients` (..., (degree+1)², 3), or a batch from a list of `Sh`, which keep all that they hold.

        `quantity` is 'radiance' by default. `source` is the kind of image that they came from, such as 'panorama' or
        'cube'. It sets the axes of an engine's export, which are otherwise kept.
        """
        if not _holds_sh(coefficients):
            self._lights, self._batch_shape = _unpack(np.asarray(coefficients), None, quantity or "radiance", source)
        elif quantity or source:
            raise ValueError("an Sh has its own quantity and source; to change them, give its coefficients")
        else:
            self._lights, self._batch_shape = _stack(coefficients)

    @staticmethod
    def _of(lights: native.Lights, batch_shape: tuple[int, ...] = ()) -> "Sh":
        sh = Sh.__new__(Sh)
        sh._lights, sh._batch_shape = lights, batch_shape
        return sh

    @staticmethod
    def from_convention(
        array: ArrayLike, convention: Convention, quantity: Quantity = "radiance", source: str | None = None
    ) -> "Sh":
        """The way back from `to_convention`."""
        given = np.asarray(array)
        if convention.lower() == "ducc0":
            given = np.stack([given.real, given.imag], axis=-1)
        return Sh._of(*_unpack(given, convention, quantity, source))

    @staticmethod
    def from_json(text: str) -> "Sh":
        """The way back from `export('json')`."""
        return Sh._of(native.Lights.from_json(text))

    @property
    def degree(self) -> int:
        """The highest band."""
        return self._lights.degree

    @property
    def quantity(self) -> str:
        """'radiance', 'irradiance' or 'diffuse', which is irradiance / π."""
        return self._lights.quantity

    @property
    def batch_shape(self) -> tuple[int, ...]:
        """It is () for one function."""
        return self._batch_shape

    @property
    def shape(self) -> tuple[int, ...]:
        """That of `coefficients`."""
        return (*self._batch_shape, (self.degree + 1) ** 2, 3)

    @property
    def coefficients(self) -> NDArray[np.float64]:
        """A new array, with (l, m) in row l(l+1)+m."""
        return self._lights.coefficients().reshape(self.shape)

    @property
    def sun(self) -> Sun | None:
        """The light that `split_sun=True` took out of the coefficients, if it found any. It turns with them."""
        numbers = self._lights.suns()
        if numbers is None:
            return None
        rows = numbers.reshape(*self._batch_shape, 7)
        return Sun(rows[..., :3], rows[..., 3:6], rows[..., 6])

    def at(self, directions: ArrayLike) -> NDArray[np.floating[Any]]:
        """The values towards `directions` (..., 3), without the sun, as (*batch_shape, ..., 3).

        A direction may have any length, but zero gives NaN. float32 gives float32, far faster at high degrees.
        """
        given = np.asarray(directions)
        shape = (*self._batch_shape, *given.shape)
        if given.dtype == np.float32:
            return self._lights.at_each(ending_in(given, (3,), "directions", np.float32)).reshape(shape)
        return self._lights.at(ending_in(given, (3,), "directions")).reshape(shape)

    def reconstruct(self, height: int, layout: str = "panorama") -> NDArray[np.float32]:
        """The values at an image's texels, without the sun.

        A 'panorama' is (..., height, 2 height, 3) and a 'cube' (..., 6, height, height, 3). 'angular', 'mirror-ball'
        and 'octahedral' are square.
        """
        images = self._lights.reconstruct(layout, not_negative(height, "height"))
        return images.reshape(self._batch_shape + images.shape[1:])

    def rotated(self, rotation: str | ArrayLike) -> "Sh":
        """Moves the light from each direction d to `rotation @ d`.

        `rotation` is an axis and degrees, such as 'y:90' or '1,2,3:50', or orthogonal matrices (..., 3, 3), which are
        broadcast against the batch and may be mirrors. SciPy's `Rotation` works too.
        """
        if isinstance(rotation, str):
            return self._with(self._lights.shaped(turn=rotation))
        matrices = matrices_of(rotation)
        if matrices.shape[:-2] == self._batch_shape:
            return self._with(self._lights.transformed(matrices))
        shape = np.broadcast_shapes(self._batch_shape, matrices.shape[:-2])
        return self._take(np.broadcast_to(self._places, shape)).rotated(np.broadcast_to(matrices, (*shape, 3, 3)))

    def in_axes(self, axes: str) -> "Sh":
        """Changes the frame, so that the new direction (x, y, z) sees the old (a, b, c). '-x,z,y' puts +Z up."""
        return self._with(self._lights.shaped(axes=axes))

    def windowed(self, window: str) -> "Sh":
        """Fades the high bands by 'hann:WIDTH', 'lanczos:WIDTH' or 'sinc4:WIDTH'."""
        return self._with(self._lights.shaped(window=window))

    def deringed(self) -> "Sh":
        """Scales the bands above 0 just enough to leave the irradiance nowhere negative."""
        return self._with(self._lights.shaped(dering=True))

    def with_degree(self, degree: int) -> "Sh":
        """Drops the bands above `degree`."""
        return self._with(self._lights.shaped(degree=not_negative(degree, "degree")))

    def to(self, quantity: Quantity) -> "Sh":
        """The same light as another quantity. 'diffuse' is what a white matte surface shows at each normal."""
        return self._with(self._lights.shaped(quantity=quantity))

    def to_convention(self, convention: Convention) -> NDArray[Any]:
        """The array from which another library gives the same value towards each (x, y, z), without the sun.

        - 'plain': (..., K, 3), ours without the Condon-Shortley phase, where K is (degree+1)².
        - 'pyshtools': (..., 3, 2, degree+1, degree+1), in its default normalisation.
        - 'ducc0': (..., 3, (degree+1)(degree+2)/2), complex.
        - 'e3nn': (..., K, 3), for `normalization='integral'`.
        - 'splat': (..., K, 3), for a Gaussian splat, whose colour is their sum plus 0.5.
        """
        shape = (*self._batch_shape, *native.convention_shape(convention, self.degree))
        numbers = self._lights.pack(convention).reshape(shape)
        return numbers.view(np.complex128)[..., 0] if convention.lower() == "ducc0" else numbers

    def export(self, to: str = "json") -> str:
        """The text that the command's `--to` gives, such as for 'three', 'unity' or 'wgsl'. See `export_sun`."""
        return self._lights.export(to)[0]

    def export_sun(self, to: str) -> str | None:
        """The sun as JSON in the target's axes, if one was looked for and `export` has no room for it."""
        return self._lights.export(to)[1]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("the coefficients are always copied")
        return np.asarray(self.coefficients, dtype)

    def __len__(self) -> int:
        return len(self._batch_places())

    def __bool__(self) -> bool:
        return 0 not in self._batch_shape

    def __getitem__(self, key: Any) -> "Sh":  # noqa: ANN401
        return self._take(self._batch_places()[key])

    def __iter__(self) -> Iterator["Sh"]:
        return map(self._take, self._batch_places())

    def __repr__(self) -> str:
        return f"<Sh of degree {self.degree}, {self.quantity}, shape {self.shape}>"

    @cached_property
    def _places(self) -> NDArray[np.intp]:
        return np.arange(math.prod(self._batch_shape), dtype=np.intp).reshape(self._batch_shape)

    def _batch_places(self) -> NDArray[np.intp]:
        if not self._batch_shape:
            raise TypeError("this is one function and no batch; np.asarray(sh) gives the coefficients")
        return self._places

    def _take(self, places: NDArray[np.intp]) -> "Sh":
        return Sh._of(self._lights.take(np.ravel(places)), np.shape(places))

    def _with(self, lights: native.Lights) -> "Sh":
        return Sh._of(lights, self._batch_shape)


def _holds_sh(given: object) -> bool:
    return isinstance(given, Sh) or isinstance(given, list | tuple) and any(map(_holds_sh, given))


def _stack(given: object) -> tuple[native.Lights, tuple[int, ...]]:
    if isinstance(given, Sh):
        return given._lights, given.batch_shape
    if not isinstance(given, list | tuple) or not given:
        raise TypeError("give only Sh, or only arrays")
    parts, shapes = zip(*map(_stack, given), strict=True)
    if len(set(shapes)) > 1:
        raise ValueError(f"batches of the shapes {sorted(set(shapes))} do not stack")
    return native.Lights.joined(parts), (len(parts), *shapes[0])


def _unpack(
    array: NDArray[Any], convention: str | None, quantity: str, source: str | None
) -> tuple[native.Lights, tuple[int, ...]]:
    def shape_at(degree: int) -> Sequence[int]:
        return tuple(native.convention_shape(convention or "plain", degree))

    axes = len(shape_at(0))
    batch_shape, own = array.shape[:-axes], array.shape[-axes:]
    degree = next((degree for degree in range(129) if shape_at(degree) == own), None)
    if degree is None or np.iscomplexobj(array):
        raise ValueError(
            f"{array.dtype} of shape {array.shape} is not coefficients; degree 2 is real, and ends in {shape_at(2)}"
        )
    rows = ending_in(array, own, "coefficients").reshape(-1, math.prod(own))
    return native.Lights.unpack(rows, convention, quantity, source), batch_shape


def load(path: Path, npy_quantity: Quantity = "radiance", source: str | None = None) -> Sh:
    """Reads the command's JSON, or one .npy array with its sun file. For a stack of them, use `Sh(np.load(path))`.

    An array does not record its quantity. `source` is as for `Sh`, if the file has none.
    """
    return Sh._of(native.Lights.load(path, npy_quantity, source))
