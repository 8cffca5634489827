"""What can be done with an `Sh`, and other libraries' conventions against those libraries."""

import pickle

import ducc0
import numpy as np
import pyshtools
import pytest
import shproj
import torch
from e3nn import o3
from gsplat.cuda._torch_impl import _spherical_harmonics as splat_harmonics
from scipy.spatial.transform import Rotation
from support import SUNRISE, assert_close, command, directions, noise

SH = shproj.Sh(noise(25, 3) - 0.5)
POINTS = directions(40)
POLAR, AZIMUTH = np.arccos(POINTS[:, 2]), np.arctan2(POINTS[:, 1], POINTS[:, 0]) % (2 * np.pi)


def by_plain(rows):
    odd = np.array([m % 2 for band in range(5) for m in range(-band, band + 1)])
    return shproj.basis(POINTS, 4) * (-1) ** odd @ rows


def by_pyshtools(channels):
    where = {"colat": POLAR, "lon": AZIMUTH, "degrees": False}
    return np.transpose([pyshtools.SHCoeffs.from_array(channel).expand(**where) for channel in channels])


def by_ducc0(channels):
    options = {"loc": np.stack([POLAR, AZIMUTH], 1), "lmax": 4, "spin": 0, "epsilon": 1e-12}
    return np.transpose([ducc0.sht.synthesis_general(alm=alm[None], **options)[0] for alm in channels])


def by_e3nn(rows):
    return o3.spherical_harmonics(list(range(5)), torch.from_numpy(POINTS), True, "integral").numpy() @ rows


def by_splat(rows):
    return splat_harmonics(4, torch.from_numpy(POINTS), torch.from_numpy(rows).expand(40, 25, 3)).numpy() + 0.5


@pytest.mark.parametrize("evaluate", [by_plain, by_pyshtools, by_ducc0, by_e3nn, by_splat])
def test_each_library_gives_our_values(evaluate):
    name = evaluate.__name__.removeprefix("by_")
    assert_close(evaluate(SH.to_convention(name)), SH.at(POINTS), 1e-7)
    batch = shproj.Sh(noise(2, 3, 49, 3))
    assert_close(shproj.Sh.from_convention(batch.to_convention(name), name), batch, 1e-14)


def test_the_manuals_axes_give_a_panorama_as_its_own_grid():
    alm = SH.in_axes("-y,z,-x").to_convention("ducc0")[:1]
    grid = ducc0.sht.synthesis_2d(alm=alm, spin=0, lmax=4, geometry="F1", ntheta=8, nphi=16, phi0=np.pi / 16)
    assert_close(grid[0], SH.reconstruct(8)[..., 0])


def test_each_item_has_its_own_rotation_or_mirror():
    batch, matrices = shproj.Sh(noise(6, 25, 3)), Rotation.random(6, rng=2).as_matrix()
    matrices[::2] *= -1
    turned = batch.rotated(matrices)
    for before, after, matrix in zip(batch, turned, matrices, strict=True):
        assert_close(after.at(POINTS @ matrix.T), before.at(POINTS), 1e-12)
    assert_close(shproj.rotation_matrix(matrices, 4) @ np.asarray(batch), turned, 1e-12)
    assert_close(batch[3].rotated(matrices)[3], turned[3], 0)
    assert_close(batch.rotated(matrices[:, None])[1, 1], turned[1], 0)
    matrices[4] *= 2
    with pytest.raises(ValueError, match="item 4: a rotation"):
        batch.rotated(matrices)


@pytest.mark.parametrize("layout", ["panorama", "cube", "octahedral"])
def test_the_basis_and_texels_give_the_projection_and_the_reconstruction(layout):
    points, solid_angles = shproj.texels(16, layout)
    image = SH.reconstruct(16, layout)
    assert_close(image, shproj.basis(points, 4) @ np.asarray(SH))
    weighted = (shproj.basis(points, 4) * solid_angles[..., None]).reshape(-1, 25)
    assert_close(shproj.project(image, 4, layout=layout), weighted.T @ image.reshape(-1, 3))


def test_evaluation_keeps_shapes_and_precision():
    batch, points = shproj.Sh(noise(3, 25, 3)), directions(50, 30)
    expected = np.einsum("abk,nkc->nabc", shproj.basis(points, 4), np.asarray(batch))
    assert_close(batch.at(points), expected, 1e-14)
    assert_close(batch.at(points.astype(np.float32)), expected)
    assert batch.at(points.astype(np.float32)).dtype == np.float32
    assert_close(batch.reconstruct(5)[2], batch[2].reconstruct(5), 0)


def test_shaping_and_the_sun_are_the_commands(tmp_path):
    options = ["-d", 4, "--split-sun", "--rotate", "y:90", "--window", "hann:8", "--dering", "--quantity", "diffuse"]
    sh = shproj.project(SUNRISE, 4, split_sun=True).rotated("y:90").windowed("hann:8").deringed().to("diffuse")
    assert sh.export() == command("project", SUNRISE, *options)
    assert_close(sh.sun.direction, [0.802, 0.141, -0.580], 2e-3)
    assert pickle.loads(pickle.dumps(sh)).export() == shproj.Sh.from_json(sh.export()).export() == sh.export()

    command("project", SUNRISE, *options, "-o", tmp_path / "p.npy")
    loaded = shproj.load(tmp_path / "p.npy", "diffuse")
    assert_close(loaded.sun.irradiance, sh.sun.irradiance, 0)
    assert_close(loaded, sh, 1e-7)

    command("project", SUNRISE, "--split-sun", "--to", "three", "-o", tmp_path / "p.json")
    sh = shproj.project(SUNRISE, split_sun=True)
    assert sh.export("three") == (tmp_path / "p.json").read_text()
    assert sh.export_sun("three") == (tmp_path / "p.sun.json").read_text()


def test_a_list_stacks_with_all_that_each_holds():
    sh = shproj.project(SUNRISE, split_sun=True).to("diffuse")
    batch = shproj.Sh([[sh, sh.rotated(Rotation.identity())]] * 3)
    assert (batch.batch_shape, batch[2, 0].export()) == ((3, 2), sh.export())
    assert shproj.Sh(sh).quantity == "diffuse"
    with pytest.raises(ValueError, match="one degree and one quantity"):
        shproj.Sh([sh, SH])


def test_a_batch_has_a_sun_for_each_item():
    images = np.ones((2, 64, 128, 3), np.float32)
    images[1, 20, 30] = 1e5
    points, solid_angles = shproj.texels(64)
    sun = shproj.project(images, split_sun=True).sun
    assert_close(sun.direction, [[0, 0, 0], points[20, 30]], 1e-4)
    assert_close(sun.irradiance[:, 0], [0, 1e5 * solid_angles[20, 30]], 1e-3)
    assert shproj.project(images[0], split_sun=True).sun is None


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: shproj.Sh(np.ones((3, 9))), ValueError, r"ends in \(9, 3\)"),
        (lambda: shproj.Sh(np.full((4, 3), np.nan)), ValueError, "NaN"),
        (lambda: shproj.Sh(np.ones((4, 3), complex)), ValueError, "complex"),
        (lambda: shproj.Sh.from_convention(np.ones((2, 3, 3)), "pyshtools"), ValueError, r"\(3, 2, 3, 3\)"),
        (lambda: SH.at([1, 0]), ValueError, r"\(..., 3\)"),
        (lambda: SH.export("three"), ValueError, "degree 2"),
        (lambda: SH[0], TypeError, "coefficients"),
        (lambda: shproj.Sh(noise(2, 4, 3))[2], IndexError, "out of bounds"),
        (lambda: shproj.Sh(noise(2, 4, 3)).export(), ValueError, "index the batch"),
        (lambda: shproj.Sh(noise(50_000, 1, 3)).reconstruct(32768, "cube"), MemoryError, "no room"),
    ],
)
def test_mistakes_are_named(call, kind, words):
    with pytest.raises(kind, match=words):
        call()
