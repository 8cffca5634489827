"""Photo-like inputs: a sky with texture, noise and a small sun."""

from pathlib import Path
from typing import Any

import numpy as np
import OpenImageIO as oiio
from numpy.typing import NDArray

Array = NDArray[Any]
CROSS_CELLS = [(2, 1), (0, 1), (1, 0), (1, 2), (1, 1), (3, 1)]


def photo(width: int, height: int, seed: int = 0) -> Array:
    """An f32 RGB image that takes about 3.3 bytes a texel as run-length `.hdr`."""
    random = np.random.default_rng(seed)
    x = np.linspace(0, 1, width, dtype=np.float32)[None, :, None]
    y = np.linspace(0, 1, height, dtype=np.float32)[:, None, None]
    tint = random.uniform(0.5, 1.5, 3).astype(np.float32)
    sky = tint * (1.6 - 1.3 * y) + 0.3 * np.sin(6 * x + 2 * tint) ** 2
    texture = np.exp(0.6 * np.sin(width / 9 * x + 40 * y) * np.sin(height / 7 * y))
    image: Array = sky * texture * (0.85 + 0.3 * random.random((height, width, 3), np.float32))
    radius = max(1, width // 1400)
    image[height // 3 :, width * 2 // 3 :][: 2 * radius, : 2 * radius] = (5e4, 4e4, 3e4)
    return image


def faces(size: int, count: int = 6) -> Array:
    return np.stack([photo(size, size, seed) for seed in range(count)])


def cross(size: int) -> Array:
    image = np.zeros((3 * size, 4 * size, 3), np.float32)
    for face, (x, y) in zip(faces(size), CROSS_CELLS, strict=True):
        image[y * size :, x * size :][:size, :size] = face
    return image


def faces_of_cross(image: Array) -> Array:
    size = len(image) // 3
    return np.stack([image[y * size :, x * size :][:size, :size] for x, y in CROSS_CELLS])


def write(path: Path, image: Array, compression: str = "zip") -> None:
    buffer = oiio.ImageBuf(image)
    buffer.specmod().attribute("compression", compression)
    if not buffer.write(str(path), "half" if path.suffix == ".exr" else "float"):
        raise OSError(buffer.geterror())


def read(path: Path) -> Array:
    return np.asarray(oiio.ImageBuf(str(path)).get_pixels(oiio.FLOAT))


def repeat_rows(source: Path, path: Path, times: int) -> None:
    """Stacks copies of a Radiance picture, to make one too large to hold."""
    header, rest = source.read_bytes().split(b"\n\n", 1)
    size, rows = rest.split(b"\n", 1)
    _, height, _, width = size.split()
    with path.open("wb") as file:
        file.write(b"%s\n\n-Y %d +X %s\n" % (header, times * int(height), width))
        file.writelines([rows] * times)
