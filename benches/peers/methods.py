"""The peers in their fastest forms, and the float64 answers that judge everyone.

Whatever a peer can prepare is prepared outside its timing: the basis, planar texels and the tables.
"""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import ducc0
import numpy as np
import OpenEXR
import pyshtools
from numpy.typing import DTypeLike
from scenes import Array

THREADS = len(os.sched_getaffinity(0))
Timed = Callable[[], Array]


def legendre(degree: int, z: Array) -> Iterator[tuple[int, int, Array]]:
    """Each l, m and Q(l,m)(z), with the root of two for m > 0."""
    diagonal = (4 * np.pi) ** -0.5
    for m in range(degree + 1):
        q, previous = np.full_like(z, diagonal * (2**0.5 if m else 1)), np.zeros_like(z)
        for band in range(m, degree + 1):
            yield band, m, q
            a = np.sqrt((4 * (band + 1) ** 2 - 1) / ((band + 1) ** 2 - m * m))
            q, previous = a * (z * q - previous), q / a
        diagonal *= -np.sqrt((2 * m + 3) / (2 * m + 2))


def cube_geometry(size: int) -> tuple[Array, Array]:
    """The x, y and z of every texel, and the solid angles of one face."""
    edges = np.linspace(-1, 1, size + 1)
    s, t = np.meshgrid(edges, edges)
    area = np.diff(np.diff(np.arctan2(s * t, np.sqrt(1 + s * s + t * t))), axis=0)
    s, t = s[1:, 1:] - 1 / size, t[1:, 1:] - 1 / size
    one = np.ones_like(s)
    sides = [(one, -t, -s), (-one, -t, s), (s, one, t), (s, -one, -t), (s, -t, one), (-s, -t, -one)]
    return np.stack(sides, axis=1) / np.sqrt(1 + s * s + t * t), area


def basis_fits(size: int, degree: int) -> bool:
    """Whether a cube's whole basis takes under 2 GiB as f32."""
    return 4 * 6 * size**2 * (degree + 1) ** 2 < 2**31


def cube_basis(size: int, degree: int) -> Iterator[tuple[int, Array]]:
    """Each coefficient's index, and its basis function times solid angle at every texel."""
    (x, y, z), area = cube_geometry(size)
    for band, m, q in legendre(degree, z):
        if band == m:
            power = area * (x + 1j * y) ** m
        yield band * (band + 1) + m, (q * power.real).ravel()
        if m:
            yield band * (band + 1) - m, (q * power.imag).ravel()


def cube_answer(faces: Array, degree: int) -> Array:
    """Rows of RGB, cube after cube."""
    if not basis_fits(faces.shape[1], degree):
        return ducc0_cube(faces.astype(np.float64), degree)()
    texels = faces.reshape(len(faces) // 6, -1, 3).astype(np.float64)
    answer = np.empty((len(texels), (degree + 1) ** 2, 3))
    for i, weights in cube_basis(faces.shape[1], degree):
        answer[:, i] = weights @ texels
    return answer.reshape(-1, 3)


def numpy_cube(faces: Array, degree: int) -> list[Timed]:
    basis = np.empty(((degree + 1) ** 2, 6 * faces.shape[1] ** 2), np.float32)
    for i, weights in cube_basis(faces.shape[1], degree):
        basis[i] = weights
    return numpy_product(basis, faces.reshape(len(faces) // 6, -1, 3))


def numpy_product(basis: Array, stored: Array) -> list[Timed]:
    """One f32 matrix product of some images' texels with the weighted basis, in four arrangements."""
    planar = np.ascontiguousarray(stored.transpose(0, 2, 1)).reshape(3 * len(stored), -1)
    columns = np.ascontiguousarray(basis.T)

    def rows(sums: Array) -> Array:
        return sums.reshape(len(stored), 3, -1).transpose(0, 2, 1).reshape(-1, 3)

    return [
        lambda: (basis @ stored).reshape(-1, 3),
        lambda: rows(planar @ basis.T),
        lambda: rows(planar @ columns),
        lambda: rows((basis @ planar.T).T),
    ]


def general_options(size: int, degree: int, kind: DTypeLike) -> dict[str, Any]:
    """What ducc0's transforms for any points need to know of a cube."""
    x, y, z = cube_geometry(size)[0].reshape(3, -1)
    angles = np.stack([np.arctan2(np.hypot(x, y), z), np.arctan2(y, x) % (2 * np.pi)], axis=1)
    epsilon = 1e-5 if kind == np.float32 else 1e-11
    return {"loc": angles, "lmax": degree, "spin": 0, "epsilon": epsilon, "nthreads": THREADS}


def ducc0_cube(faces: Array, degree: int) -> Timed:
    """`adjoint_synthesis_general` on each channel of weighted texels, in their own precision."""
    size = faces.shape[1]
    weighted = faces.transpose(3, 0, 1, 2) * cube_geometry(size)[1]
    planar = np.ascontiguousarray(weighted, faces.dtype).reshape(3, 1, -1)
    options = general_options(size, degree, faces.dtype)
    return lambda: to_rows([ducc0.sht.adjoint_synthesis_general(map=plane, **options)[0] for plane in planar], degree)


def ducc0_reconstruction(rows: Array, size: int, kind: DTypeLike) -> Timed:
    """`synthesis_general` for each channel. It gives planes, in an array that is kept between calls."""
    degree = math.isqrt(len(rows)) - 1
    channels = to_complex(rows, degree).astype(np.result_type(kind, np.complex64))
    options, planar = general_options(size, degree, kind), np.empty((3, 1, 6 * size**2), kind)

    def reconstruct() -> Array:
        for channel, plane in zip(channels, planar, strict=True):
            ducc0.sht.synthesis_general(alm=channel[None], map=plane, **options)
        return planar[:, 0]

    return reconstruct


def rings(width: int, height: int) -> tuple[Array, Array, Array]:
    """A panorama's polar angles, azimuths and solid angles, about +Y."""
    theta = (np.arange(height) + 0.5) * np.pi / height
    phi = (np.arange(width) + 0.5) * 2 * np.pi / width - np.pi
    return theta, phi, 4 * np.pi / width * np.sin(theta) * np.sin(np.pi / (2 * height))


def panorama_basis(width: int, height: int, degree: int) -> Array:
    """Each basis function times solid angle, at every texel."""
    theta, phi, weights = rings(width, height)
    x, z = np.outer(np.sin(theta), np.sin(phi)), np.outer(np.sin(theta), np.cos(phi))
    basis = np.empty(((degree + 1) ** 2, height, width))
    for band, m, q in legendre(degree, z):
        value = q * weights[:, None] * (x + 1j * np.cos(theta)[:, None]) ** m
        basis[band * (band + 1) - m] = value.imag
        basis[band * (band + 1) + m] = value.real
    return basis.reshape(len(basis), -1)


def numpy_panorama(image: Array, degree: int) -> list[Timed]:
    """One f32 product for the rows' Fourier sums, then a Legendre table. It gives complex a(l,m) about +Y."""
    height, width, _ = image.shape
    theta, phi, weights = rings(width, height)
    angles = np.arange(degree + 1)[:, None] * phi
    waves = np.concatenate([np.cos(angles), -np.sin(angles[1:])]).astype(np.float32)
    columns = np.ascontiguousarray(waves.T)
    table = np.zeros((degree + 1, height, degree + 1), np.float32)
    for band, m, q in legendre(degree, np.cos(theta)):
        table[m, :, band] = q * np.sin(theta) ** m * weights / (2**0.5 if m else 1)
    table[np.abs(table) < 1e-30] = 0
    planar = np.ascontiguousarray(image.transpose(2, 0, 1)).reshape(-1, width)
    orders, bands = np.triu_indices(degree + 1)

    def finish(fourier: Array) -> Array:
        fourier = fourier.reshape(-1, 3, height)
        sums = (fourier[: degree + 1] @ table).astype(np.complex64)
        sums[1:].imag = fourier[degree + 1 :] @ table[1:]
        return np.asarray(sums[orders, :, bands].T)

    return [lambda: finish(waves @ planar.T), lambda: finish((planar @ columns).T)]


def ducc0_panorama(image: Array, degree: int) -> list[Timed]:
    """`adjoint_synthesis` with ring weights. It gives complex a(l,m) about +Y."""
    height, width, _ = image.shape
    theta, phi, weights = rings(width, height)
    planar = np.ascontiguousarray(image.transpose(2, 0, 1)).reshape(3, 1, -1)
    geometry = {
        "theta": theta,
        "nphi": np.full(height, width, np.uint64),
        "phi0": np.full(height, phi[0]),
        "ringstart": np.arange(height, dtype=np.uint64) * width,
        "ringfactor": weights,
    }
    return [lambda: ducc0.sht.adjoint_synthesis(map=planar, lmax=degree, spin=0, nthreads=THREADS, **geometry)[:, 0]]


def pyshtools_panorama(image: Array, degree: int) -> list[Timed]:
    """`SHExpandDH` on each channel, with either backend. It takes the rows to lie half a texel too high."""
    planar = np.ascontiguousarray(image.transpose(2, 0, 1), np.float64)
    orders, bands = np.triu_indices(degree + 1)
    phase = np.exp(-1j * orders * rings(image.shape[1], 1)[1][0]) / np.where(orders > 0, 2**0.5, 1)

    def expand(backend: str) -> Array:
        module = pyshtools.backends.backend_module(backend, THREADS)
        sums = np.array(
            [module.SHExpandDH(plane, norm=4, sampling=2, csphase=-1, lmax_calc=degree) for plane in planar]
        )
        return np.asarray((sums[:, 0, bands, orders] - 1j * sums[:, 1, bands, orders]) * phase)

    return [partial(expand, "shtools"), partial(expand, "ducc")]


def openexr_decoding(path: Path) -> list[Callable[[], object]]:
    """The file to arrays, with its channels apart or together."""
    OpenEXR.set_global_thread_count(THREADS)
    return [partial(OpenEXR.File, str(path), separate_channels=apart) for apart in (True, False)]


def to_rows(channels: Sequence[Array], degree: int) -> Array:
    """Real rows of RGB, from each channel's complex coefficients."""
    orders, bands = np.triu_indices(degree + 1)
    scaled = np.transpose(channels) * np.where(orders > 0, 2**0.5, 1)[:, None]
    rows = np.empty(((degree + 1) ** 2, 3))
    rows[bands * (bands + 1) - orders] = -scaled.imag
    rows[bands * (bands + 1) + orders] = scaled.real
    return rows


def to_complex(rows: Array, degree: int) -> Array:
    orders, bands = np.triu_indices(degree + 1)
    cosines, sines = rows[bands * (bands + 1) + orders].T, rows[bands * (bands + 1) - orders].T
    return np.ascontiguousarray(np.where(orders > 0, (cosines - 1j * sines) / 2**0.5, cosines))


def to_native(about_y: Array, degree: int) -> Array:
    """Real rows of RGB about +z, from complex coefficients about +Y."""
    turned = [ducc0.sht.rotate_alm(alm.astype(np.complex128), degree, np.pi, np.pi / 2, np.pi / 2) for alm in about_y]
    return to_rows(turned, degree)


def panorama_answer(image: Array, degree: int) -> Array:
    return to_native(ducc0_panorama(image.astype(np.float64), degree)[0](), degree)


def error(result: Array, answer: Array) -> float:
    return float(np.linalg.norm(result - answer) / np.linalg.norm(answer))
