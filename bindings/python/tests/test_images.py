"""Arrays, tensors and files, to coefficients and maps."""

import io
import json
import tracemalloc

import numpy as np
import pytest
import shproj
import torch
from scipy.special import sph_harm_y
from support import ROOT, SUNRISE, assert_close, command, noise


def by_definition(image, degree):
    """A panorama's projection by SciPy's harmonics."""
    height, width, _ = image.shape
    down, across = np.meshgrid(
        (np.arange(height) + 0.5) * np.pi / height, ((np.arange(width) + 0.5) / width - 0.5) * 2 * np.pi, indexing="ij"
    )
    x, y, z = np.sin(down) * np.sin(across), np.cos(down), np.sin(down) * np.cos(across)
    area = 4 * np.pi / width * np.sin(down) * np.sin(np.pi / 2 / height)
    rows = []
    for band in range(degree + 1):
        for m in range(-band, band + 1):
            value = sph_harm_y(band, abs(m), np.arccos(z), np.arctan2(y, x)) * (2**0.5 if m else 1)
            rows.append(np.einsum("hw,hwc->c", area * (value.imag if m < 0 else value.real), image))
    return np.array(rows)


@pytest.mark.parametrize("backend", ["auto", "cpu", "gpu", "reference"])
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.uint8, np.uint16, ">f4"])
def test_each_type_on_each_backend(dtype, backend):
    if np.dtype(dtype).kind == "u":
        image = (noise(20, 40, 3) * np.iinfo(dtype).max).astype(dtype)
        encoded = image / np.iinfo(dtype).max
        light = np.where(encoded <= 0.04045, encoded / 12.92, ((encoded + 0.055) / 1.055) ** 2.4)
        assert_close(shproj.project(image, 3, backend=backend, linear=True), by_definition(encoded, 3))
    else:
        image = noise(20, 40, 3, dtype=dtype)
        light = image.astype(np.float64)
    assert_close(shproj.project(image, 3, backend=backend), by_definition(light, 3))


def unaligned(image):
    records = np.zeros(image.shape, [("flag", np.uint8), ("value", image.dtype)])
    records["value"] = image
    return records["value"]


VIEWS = {
    "upside down": lambda image: image[..., ::-1, :, :],
    "mirrored": lambda image: image[..., ::-1, :],
    "BGR": lambda image: image[..., 2::-1],
    "RGB of RGBA": lambda image: image[..., :3],
    "one channel": lambda image: image[..., 1:2],
    "two channels": lambda image: image[..., ::2],
    "every other": lambda image: image[..., ::2, ::2, :],
    "planes": lambda image: np.moveaxis(np.ascontiguousarray(np.moveaxis(image, -1, 0)), 0, -1),
    "Fortran": np.asfortranarray,
    "broadcast": lambda image: np.broadcast_to(image[..., :1, :, :], image.shape),
    "unaligned": unaligned,
}


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(2, 16, 32, 4), (600, 1200, 4), (2, 6, 70, 70, 4)])
def test_any_strides(shape, dtype, view):
    image = VIEWS[view]((255 * noise(*shape)).astype(dtype))
    assert_close(shproj.project(image), shproj.project(np.ascontiguousarray(image)), 1e-6)


@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
def test_a_tensor_with_channels_first_is_borrowed(dtype):
    tensor = torch.from_numpy(noise(2, 3, 256, 512)).to(dtype).permute(0, 2, 3, 1)
    tracemalloc.start()
    sh = shproj.project(tensor)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1 << 16
    assert_close(sh[1], by_definition(tensor[1].double().numpy(), 2))
    assert_close(shproj.project(tensor, backend="gpu"), sh)


def test_leading_dimensions_are_a_batch():
    cubes = noise(2, 3, 6, 8, 8, 3)
    batch = shproj.project(cubes[::-1], 4)
    assert (batch.shape, batch.batch_shape, len(batch)) == ((2, 3, 25, 3), (2, 3), 2)
    assert_close(batch[0, 2], shproj.project(np.concatenate(cubes[1, 2]), 4, layout="vstrip"), 1e-6)
    assert shproj.project(cubes, layout="octahedral").batch_shape == (2, 3, 6)
    assert shproj.project(cubes[:0]).rotated("y:9").reconstruct(4).shape == (0, 3, 4, 8, 3)
    assert_close(
        shproj.project(cubes[0, 0, 0, :4, :, 0]), by_definition(cubes[0, 0, 0, :4, :, [0, 0, 0]].transpose(1, 2, 0), 2)
    )


def test_files_give_what_the_command_does(tmp_path):
    expected = command("project", SUNRISE, "--split-sun")
    for image in SUNRISE, str(SUNRISE), SUNRISE.read_bytes():
        assert shproj.project(image, split_sun=True).export() == expected
    faces = ROOT / "assets/interior-cube"
    assert (
        shproj.project(sorted(faces.iterdir())).export() == shproj.project(faces).export() == command("project", faces)
    )

    command("bake", SUNRISE, "-o", tmp_path, "--to", "bevy", "--size", 16, "--split-sun", "--rotate", "y:30")
    files = shproj.bake(SUNRISE, "bevy", size=16, split_sun=True, rotate="y:30")
    assert files == {path.name.removeprefix("sunrise"): path.read_bytes() for path in tmp_path.iterdir()}


@pytest.mark.parametrize("dtype", ["<f2", "<f4", "<f8", ">f8", "u1", ">u2"])
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(9, 18), (9, 18, 4), (6, 5, 5, 3), (2, 6, 5, 5, 1)])
def test_a_saved_array_is_the_array(tmp_path, shape, order, dtype):
    image = np.asarray(200 * noise(*shape), dtype, order=order)
    if shape[-1] == 4:
        image[..., 3] = 1
    np.save(tmp_path / "image.npy", image)
    for file in tmp_path / "image.npy", (tmp_path / "image.npy").read_bytes():
        assert_close(shproj.project(file), shproj.project(image), 1e-6)


def test_the_command_reads_what_numpy_saves(tmp_path):
    image = noise(9, 18, 3, dtype=np.float64)
    np.save(tmp_path / "image.npy", image)
    np.save(tmp_path / "rows.npy", np.asfortranarray(by_definition(image, 2)))
    for words in ("project", tmp_path / "image.npy"), ("convert", tmp_path / "rows.npy"):
        assert_close(json.loads(command(*words))["coefficients"], by_definition(image, 2))
    assert "--degree" in command("project", tmp_path / "image.npy", "-d", "999", status=2)


def test_a_fit_recovers_what_the_mask_hides():
    truth = shproj.Sh(noise(2, 16, 3))
    images, mask = truth.reconstruct(8, "cube"), noise(6, 8, 8) > 0.5
    images[:, ~mask] = np.nan
    for masks in mask, np.stack([mask, 3 * mask]):
        with pytest.warns(UserWarning, match=r"item [01]: changed"):
            assert_close(shproj.fit(images, masks, 3, non_finite="zero"), truth)
    for wrong in mask[:, :4, :4], mask[0], 4:
        with pytest.raises(ValueError, match="the mask must have"):
            shproj.fit(images, wrong, 3)


def test_a_mask_follows_faces_that_prove_to_be_in_another_order():
    truth = shproj.Sh(noise(16, 3))
    strip, mask = truth.reconstruct(32, "cube")[[0, 1, 2, 3, 5, 4]].reshape(192, 32, 3), np.ones((192, 32))
    strip[140:150, 8:14], mask[140:150, 8:14] = 1000, 0
    file = io.BytesIO()
    np.save(file, strip)
    with pytest.warns(UserWarning, match="the faces join only"):
        assert_close(shproj.fit(file.getvalue(), mask, 3), truth)


def test_the_roughest_level_is_the_diffuse_light():
    sh = shproj.Sh(noise(9, 3) + 10 * np.eye(9, 1))
    sharp, matte = shproj.prefilter(sh.reconstruct(128), [(16, 0), (8, 1)], rotate="x:40")
    assert_close(sharp, sh.rotated("x:40").reconstruct(16, "cube"), 2e-3)
    assert_close(matte, sh.rotated("x:40").to("diffuse").reconstruct(8, "cube"), 2e-3)


def with_nan():
    images = noise(3, 6, 8, 8, 3)
    images[2, 4, 5, 7] = np.nan
    return images


@pytest.mark.parametrize(
    ("image", "options", "kind", "words"),
    [
        (noise(8, 8, 3), {}, ValueError, "layout='octahedral'"),
        (noise(3, 8, 16), {}, ValueError, "channels last"),
        (noise(0, 0, 3), {}, ValueError, "0x0"),
        (np.float32(1), {}, ValueError, "no image"),
        (with_nan(), {}, ValueError, r"item 2: .*x = 7, y = 5 in face \+Z.*non_finite="),
        (np.ones((8, 16, 3), int), {}, TypeError, "not int64"),
        (np.ma.masked_less(noise(8, 16, 3), 0.5), {}, TypeError, "shproj.fit"),
        (np.broadcast_to(np.float32(1), (1 << 40, 1, 2, 3)), {}, ValueError, "at most"),
        (noise(8, 16, 3), {"degree": 129}, ValueError, "128"),
        (noise(0, 8, 16, 3), {"degree": 999, "split_sun": True}, ValueError, "128"),
        (noise(8, 16, 3), {"srgb": True}, ValueError, "for files"),
        (noise(8, 16, 3), {"degree": -1}, ValueError, "degree"),
        (noise(8, 16, 3), {"backend": "cuda"}, ValueError, "reference"),
        (noise(8, 16, 3), {"packing": "rgbd"}, ValueError, "for files"),
        (noise(8, 16, 3), {"lineer": True}, TypeError, "lineer"),
        ("missing.hdr", {}, FileNotFoundError, "missing.hdr"),
        (SUNRISE.read_bytes()[:9999], {}, OSError, "truncated"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_raises_the_usual_exception(image, options, kind, words):
    with pytest.raises(kind, match=words):
        shproj.project(image, **options)


def test_warnings_point_at_the_caller():
    with pytest.warns(UserWarning, match="aliased") as caught:
        shproj.project(noise(4, 8, 3), 8)
    assert caught[0].filename == __file__
    with pytest.warns(UserWarning, match="split_sun=True"):
        shproj.bake(1e6 * noise(8, 16, 3), size=8)
