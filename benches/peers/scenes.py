"""Photo-like inputs: a sky with texture, noise and a small sun."""

import json
import struct
import zlib
from pathlib import Path
from typing import Any

import imagecodecs
import numpy as np
import OpenImageIO as oiio
import zstandard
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


def write(path: Path, image: Array, compression: str = "zip", kind: str | None = None) -> None:
    if path.suffix == ".pfm":
        path.write_bytes(b"PF\n%d %d\n-1\n" % image.shape[1::-1] + image[::-1].tobytes())
        return
    kind = kind or {".exr": "half", ".hdr": "float", ".tif": "float"}.get(path.suffix, "uint8")
    buffer = oiio.ImageBuf(image / 4 if kind == "uint8" else image)
    buffer.specmod().attribute("compression", compression)
    if not buffer.write(str(path), kind):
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


def rgba16f(cube: Array) -> bytes:
    return np.concatenate([cube, np.ones_like(cube[..., :1])], axis=-1).astype("<f2").tobytes()


def random_blocks(size: int, mode_mask: int, mode: int) -> bytes:
    """A cube of BC6H or BC7 blocks in one mode, in which any other bits are valid."""
    blocks = np.random.default_rng(0).integers(0, 256, (6 * size * size // 16, 16), np.uint8)
    blocks[:, 0] = blocks[:, 0] & (255 - mode_mask) | mode
    return blocks.tobytes()


def dds(size: int, dxgi_format: int, texels: bytes) -> bytes:
    fields = (124, 0x1007, size, size, 0, 0, 1, 32, 4, b"DX10", 0x1008, 0xFE00, dxgi_format, 3, 4, 1, 0)
    return b"DDS " + struct.pack("<7I44x2I4s20x2I12x5I", *fields) + texels


def ktx2(size: int, vulkan_format: int, texels: bytes, scheme: str = "none") -> bytes:
    """A cube."""
    number = {"none": 0, "zstd": 2, "zlib": 3}[scheme]
    stored: bytes = zstandard.compress(texels) if number == 2 else zlib.compress(texels) if number == 3 else texels
    header = struct.pack("<9I32x3Q", vulkan_format, 2, size, size, 0, 0, 6, 1, number, 104, len(stored), len(texels))
    return b"\xabKTX 20\xbb\r\n\x1a\n" + header + stored


def astc_blocks(size: int) -> bytes:
    """Blocks of 4x4 in one simple mode: two RGB ends, and weights of two bits."""
    blocks = np.random.default_rng(0).integers(0, 256, (6 * size * size // 16, 16), np.uint8)
    blocks[:, :2], blocks[:, 2] = (0x42, 0), blocks[:, 2] | 1
    return blocks.tobytes()


def babylon(cube: Array) -> bytes:
    divisor = np.clip(np.floor(255 / cube.max(axis=-1, keepdims=True)), 1, 255)
    colours = np.clip((cube * divisor / 255) ** (1 / 2.2) * 255, 0, 255)
    files = [imagecodecs.png_encode(face) for face in np.concatenate([colours, divisor], -1).astype(np.uint8)]
    levels = [{"position": sum(map(len, files[:i])), "length": len(file)} for i, file in enumerate(files)]
    manifest = json.dumps({"specular": {"mipmaps": levels}}).encode()
    return b"\x86\x16\x87\x96\xf6\xd6\x96\x36" + manifest + b"\0" + b"".join(files)


def ultra_hdr(image: Array) -> bytes:
    halves = np.frombuffer(rgba16f(np.minimum(image, 49)), "<f2").reshape(*image.shape[:2], 4)
    return bytes(imagecodecs.ultrahdr_encode(halves, level=90))
