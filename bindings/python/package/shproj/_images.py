"""The functions that take images."""

import os
from collections.abc import Iterable, Sequence
from typing import Literal, TypeAlias, TypedDict, Unpack

import numpy as np
from _shproj import native
from numpy.ma import MaskedArray, is_masked
from numpy.typing import ArrayLike, NDArray

from ._arguments import not_negative
from ._sh import Path, Sh

Image: TypeAlias = ArrayLike | Path | Sequence[Path] | bytes | bytearray
Backend: TypeAlias = Literal["auto", "cpu", "gpu", "reference"]


class Reading(TypedDict, total=False):
    """The keywords that say how to take an image. Each means what the command's option of that name does.

    - `layout`: such as 'panorama', 'faces', 'hcross' or 'octahedral'. By default the shape decides.
    - `linear`: take integers as linear from 0 to 1, and not as sRGB.
    - `non_finite`: what happens to NaN and infinite texels.
    - `srgb`: take a file's integers as sRGB, whatever it declares.
    - `keep_primaries`: do not convert a file's colours to Rec. 709.
    - `packing`: how a file's integer RGBA holds HDR: 'none', 'rgbm:R', 'rgbm-sqrt:R', 'rgbd' or 'rgb32f'.
    """

    layout: str | None
    linear: bool
    non_finite: Literal["error", "zero", "clamp"]
    srgb: bool
    keep_primaries: bool
    packing: str | None


def _source(image: Image, reading: Reading) -> native.Source:
    if unknown := reading.keys() - Reading.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    if isinstance(image, bytes | bytearray):
        return native.Source(image, **reading)
    if isinstance(image, str | os.PathLike) and os.fspath(image).endswith(".npy"):
        # So that its batch keeps its shape.
        image = np.load(image, mmap_mode="r")
    listed = image if isinstance(image, list | tuple) else [image]
    if paths := [os.fspath(path) for path in listed if isinstance(path, str | os.PathLike)]:
        if len(paths) < len(listed):
            raise TypeError("give only paths, or only arrays")
        return native.Source(paths, **reading)
    if isinstance(image, MaskedArray) and is_masked(image):
        raise TypeError("an array's own mask is not read; give its data and a mask to shproj.fit")
    array = np.asarray(image)
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder())
    return native.Source(array, **reading)


def _moving(split_sun: bool, rotate: str | None, axes: str | None) -> dict[str, object]:
    if not isinstance(rotate, str | None) or not isinstance(axes, str | None):
        raise TypeError("rotate and axes are text here, such as '1,2,3:50' and '-x,z,y'")
    return {"split_sun": bool(split_sun), "rotate": rotate, "axes": axes}


def project(
    image: Image, degree: int = 2, *, backend: Backend = "auto", split_sun: bool = False, **reading: Unpack[Reading]
) -> Sh:
    """The radiance of an image, or of a batch of them, in bands 0 to `degree`, which is at most 128.

    `image` is a path, six faces' paths, a file's bytes, or an array or CPU tensor. An array has the shape (H, W),
    (..., H, W, C) or (..., 6, S, S, C), with 1 to 4 channels and any strides, and is not copied. Floats are linear,
    uint8 and uint16 are sRGB, and alpha is ignored.

    `split_sun` takes the dominant compact source out, and gives it as `Sh.sun`. See `Reading` for the other keywords.
    """
    lights, batch_shape = native.project(_source(image, reading), not_negative(degree, "degree"), backend, split_sun)
    return Sh._of(lights, tuple(batch_shape))


def fit(image: Image, mask: ArrayLike, degree: int = 2, *, damping: float = 0.0, **reading: Unpack[Reading]) -> Sh:
    """The radiance that comes closest to the texels where `mask` is not 0, up to degree 32.

    Unlike a projection, it does not take the rest for black. `mask` holds weights or booleans, and has the shape of one
    image or of the batch, without the channels. `damping` keeps the result smooth across wide gaps: start with 1e-3.
    Suns and lamps ring in the gaps, so fit only the dimmer light, and project the rest.
    """
    weights = np.asarray(mask, np.float32)[..., None]
    masks = _source(weights, {"layout": reading.get("layout")})
    lights, batch_shape = native.fit(_source(image, reading), masks, not_negative(degree, "degree"), damping)
    return Sh._of(lights, tuple(batch_shape))


def prefilter(
    image: Image,
    levels: Iterable[tuple[int, float]],
    *,
    split_sun: bool = False,
    rotate: str | None = None,
    axes: str | None = None,
    backend: Backend = "auto",
    **reading: Unpack[Reading],
) -> list[NDArray[np.float32]]:
    """A cube (6, size, size, 3) for each (size, roughness) of `levels`, blurred by that GGX lobe.

    A roughness of 0 gives the image itself, and 1 gives irradiance / π. `rotate` and `axes` are text, as
    `Sh.rotated` and `Sh.in_axes` take it.
    """
    checked = [(not_negative(size, "a size"), roughness) for size, roughness in levels]
    moving = _moving(split_sun, rotate, axes)
    return native.prefilter(_source(image, reading), checked, moving, backend)


def bake(
    image: Image,
    to: str = "ktx2",
    *,
    size: int | None = None,
    levels: int | None = None,
    skybox: int | None = None,
    split_sun: bool = False,
    rotate: str | None = None,
    axes: str | None = None,
    backend: Backend = "auto",
    **reading: Unpack[Reading],
) -> dict[str, bytes]:
    """The files that `shproj bake` makes with these options, by the ends of their names, such as '_specular.ktx2'.

    It writes nothing. The file '.json' holds the coefficients and the sun.
    """
    sizes = [number and not_negative(number, "size, levels and skybox") for number in (size, levels, skybox)]
    moving = _moving(split_sun, rotate, axes)
    return dict(native.bake(_source(image, reading), to, sizes, moving, backend))


def set_threads(threads: int) -> None:
    """Sets the number of threads for later calls, here and in forked workers. 0, the default, is one for each core.

    Results do not depend on it.
    """
    native.set_threads(not_negative(threads, "threads"))
