"""The section that times `bake` beside cmgen, and judges both by the sum over all texels."""

import sys
from functools import partial
from pathlib import Path

import methods
import numpy as np
import scenes
from harness import FOLDER, SHPROJ, row, table
from processes import large_hdr, made, process, small_skies
from scenes import Array

# Of each blurred level, so many texels are judged.
SAMPLES = 50


def levels_of(path: Path) -> list[Array]:
    """The texels of a KTX 1 cube of R11G11B10F, by level."""
    words = np.fromfile(path, "<u4")
    start, levels = 16 + words[15] // 4, []
    while start < len(words):
        packed = words[start + 1 :][: 6 * words[start] // 4]
        halves = np.stack([(packed & 0x7FF) << 4, (packed >> 11 & 0x7FF) << 4, packed >> 22 << 5], axis=-1)
        levels.append(halves.astype(np.uint16).view(np.float16).astype(np.float64))
        start += 1 + len(packed)
    return levels


def blurred(image: Array, normals: Array, roughness: float) -> Array:
    """A panorama's sum under the lobe, at normals in Filament's axes."""
    height, width, _ = image.shape
    polar, azimuth, solid_angles = methods.rings(width, height)
    sideways = normals[:, 2:] * np.cos(azimuth) - normals[:, :1] * np.sin(azimuth)
    sums = np.zeros((len(normals), 4))
    for texels, angle, solid_angle in zip(image, polar, solid_angles, strict=True):
        cosines = sideways * np.sin(angle) + normals[:, 1:2] * np.cos(angle)
        lobe = cosines.clip(0) / ((roughness**4 - 1) * (1 + cosines) / 2 + 1) ** 2
        sums += solid_angle * np.column_stack([lobe @ texels, lobe.sum(axis=1)])
    return sums[:, :3] / sums[:, 3:]


def errors(image: Array, size: int, files: list[Path]) -> Array:
    """For each file, the median and the worst error of a blurred texel."""
    maps, found = [levels_of(file) for file in files], []
    for level in range(1, len(maps[0])):
        directions = methods.cube_geometry(size >> level)[0].reshape(3, -1).T
        chosen = np.random.default_rng(level).choice(len(directions), SAMPLES)
        answer = blurred(image, directions[chosen], 1 - np.sqrt(1 - level / (len(maps[0]) - 1)))
        found.append([np.abs(levels[level][chosen] - answer).max(axis=1) / answer.max(axis=1) for levels in maps])
    return np.quantile(np.hstack(found), [0.5, 1], axis=1).T


def baking() -> None:
    table("Whole process", "shproj s", "MiB", "Median", "Worst", "cmgen s", "MiB", "Median", "Worst", "Times faster")
    for job, path in [("`sunrise.hdr`, 1024x512", Path("assets/sunrise.hdr")), ("8192x4096 `.hdr`", large_hdr())]:
        for size in (256, 512):
            own, peer = FOLDER / "maps", FOLDER / "cmgen"
            ours, our_peak, _ = process(5, SHPROJ, "bake", path, "-o", own, "--to", "filament", "--size", size)
            theirs, peak, _ = process(1, "cmgen", "--format=ktx", "-s", size, "-x", peer, path)
            found = errors(scenes.read(path), size, [own / f"{path.stem}_ibl.ktx", peer / "cmgen_ibl.ktx"])
            # The format rounds by up to 1.6%.
            if not (found[0] < [0.01, 0.05]).all():
                sys.exit(f"shproj's maps are wrong: the errors are {found[0]}")
            own_errors, peer_errors = ([f"{error:.1%}" for error in pair] for pair in found)
            cells = (f"{ours:.2f}", our_peak, *own_errors, f"{theirs:.1f}", peak, *peer_errors)
            row(f"{size}² from {job}", *cells, f"{theirs / ours:.0f}")

    table("Whole process", "1024x512 `.hdr` s", "8192x4096 `.hdr` s", "MiB")
    small = made("1k.hdr", partial(scenes.photo, 1024, 512))
    for words in [
        "--size 100",
        "--to ktx2",
        "--split-sun --rotate x:30",
        "--skybox 2048",
        "--size 1024",
        "--to three",
        "--to babylon",
        "--to gltf",
        "--to exr",
        "--to panorama --rotate y:30",
    ]:
        command = (SHPROJ, "bake", *words.split(), "-o", FOLDER / "other-maps" / words.replace(" ", ""))
        (first, _, _), (second, peak, _) = process(2, *command, small), process(2, *command, large_hdr())
        row(f"`bake {words}`", f"{first:.2f}", f"{second:.2f}", peak)


def sources() -> None:
    table("`bake` from `.hdr`, s", "`project`", "16²", "100²", "2048²", "MiB")
    for layout, width, height in [
        *(("panorama", 2 * height, height) for height in (500, 2000, 8000)),
        ("hcross", 3600, 2700),
        ("vstrip", 900, 5400),
        ("grid", 2700, 1800),
        ("dome", 4000, 1000),
        ("angular", 2200, 2200),
        ("mirror-ball", 2200, 2200),
        ("octahedral", 2200, 2200),
    ]:
        image = (made(f"{width}x{height}.hdr", partial(scenes.photo, width, height)), "--layout", layout)
        bakes = [
            process(1, SHPROJ, "bake", *image, "-o", FOLDER / "sources", "--size", size) for size in (16, 100, 2048)
        ]
        times = [process(3, SHPROJ, "project", *image)[0], *(seconds for seconds, _, _ in bakes)]
        row(f"{width}x{height} `{layout}`", *(f"{seconds:.2g}" for seconds in times), bakes[-1][1])

    command = (SHPROJ, "batch", *small_skies(), "-o", FOLDER / "batch-maps", "--bake")
    (seconds, peak, _), again = process(1, *command, "--force"), process(3, *command)[0]
    print(f"\n`batch --bake` takes {seconds:.0f} s and {peak} MiB for 200 of 1024x512, and {again:.2f} s unchanged.")
