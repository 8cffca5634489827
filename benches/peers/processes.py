"""The sections that time the command on files."""

import json
import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import methods
import numpy as np
import scenes
from harness import FOLDER, SHPROJ, SPEED, best_of, checked, output, row, table
from methods import error
from scenes import Array

# cmgen mirrors x, which negates these coefficients.
CMGEN_SIGNS = np.array([1, 1, 1, -1, -1, 1, 1, -1, 1])[:, None]


def made(name: str, image: Callable[[], Array], compression: str = "zip", kind: str | None = None) -> Path:
    if not (FOLDER / name).exists():
        scenes.write(FOLDER / name, image(), compression, kind)
    return FOLDER / name


def large_hdr() -> Path:
    return made("8k.hdr", partial(scenes.photo, 8192, 4096))


def process(runs: int, *command: object) -> tuple[float, str, str]:
    """A whole process's best time, its peak memory in MiB, and what it printed."""
    printed = output("/usr/bin/time", "-f", "%M", "-o", FOLDER / "peak", *command)
    return best_of(runs, lambda: output(*command)), f"{int((FOLDER / 'peak').read_text()) / 1024:.0f}", printed


def answer_of(image: Array, degree: int) -> Array:
    if image.shape[1] == 2 * image.shape[0]:
        return methods.panorama_answer(image, degree)
    return methods.cube_answer(scenes.faces_of_cross(image), degree)


def coefficients(saved: str) -> Array:
    return np.array(json.loads(saved)["coefficients"])


def project(path: Path, degree: int, answer: Array, runs: int = 10) -> tuple[float, str, str]:
    """Our time, peak memory and error."""
    seconds, peak, printed = process(runs, SHPROJ, "project", path, "-d", degree)
    return seconds, peak, checked(coefficients(printed), answer, degree)


def files() -> None:
    table("Whole process, degree 2", "shproj ms", "MiB", "Error", "cmgen ms", "MiB", "Error", "Times faster")
    panorama = partial(scenes.photo, 8192, 4096)
    for job, path in [
        ("8192x4096 `.hdr`", large_hdr()),
        ("cross of 2048² `.hdr`", made("cross.hdr", partial(scenes.cross, 2048))),
        ("8192x4096 half ZIP `.exr`", made("zip.exr", panorama)),
        ("8192x4096 half PIZ `.exr`", made("piz.exr", panorama, "piz")),
        ("cross of 64² `.hdr`", made("small.hdr", partial(scenes.cross, 64))),
    ]:
        answer = answer_of(scenes.read(path), 2)
        ours, our_peak, our_error = project(path, 2, answer)
        theirs, peak, printed = process(3, "cmgen", "--sh=3", "--sh-window=no", path)
        result = CMGEN_SIGNS * np.loadtxt(re.findall(r"^\((.*)\);", printed, re.MULTILINE), delimiter=",")
        row(
            job,
            f"{ours * 1e3:.1f}",
            our_peak,
            our_error,
            f"{theirs * 1e3:.0f}",
            peak,
            f"{error(result, answer):.0e}",
            f"{theirs / ours:.1f}",
        )


def openexr() -> None:
    table("8192x4096 `.exr`, degree 2", "shproj ms", "MiB", "Error", "OpenEXR ms", "Times faster")
    panorama = partial(scenes.photo, 8192, 4096)
    for job, path in [
        ("half PIZ", made("piz.exr", panorama, "piz")),
        ("float PIZ", made("piz-float.exr", panorama, "piz", "float")),
        ("half ZIP", made("zip.exr", panorama)),
        ("half DWAA", made("dwaa.exr", panorama, "dwaa")),
    ]:
        theirs = min(best_of(5, form) for form in methods.openexr_decoding(path))
        ours, peak, found = project(path, 2, answer_of(scenes.read(path), 2))
        row(job, f"{ours * 1e3:.0f}", peak, found, f"{theirs * 1e3:.0f}", f"{theirs / ours:.2f}")


def scaling() -> None:
    table("Whole process, `.hdr`", "Degree", "ms", "MiB", "Error")
    for degree in (2, 16, 128):
        seconds, peak, found = project(large_hdr(), degree, answer_of(scenes.read(large_hdr()), degree), runs=20)
        row("8192x4096", degree, f"{seconds * 1e3:.1f}", peak, found)

    strip, huge = made("strip.hdr", partial(scenes.photo, 32768, 64)), FOLDER / "32k.hdr"
    if not huge.exists():
        scenes.repeat_rows(strip, huge, 256)
    # Up to degree 2 a row matters only through its first Fourier terms, so 8 columns can stand for it.
    _, phi, _ = methods.rings(32768, 1)
    offsets = phi - methods.rings(8, 1)[1][:, None]
    narrow = (1 + 2 * np.cos(offsets) + 2 * np.cos(2 * offsets)) / 32768 @ scenes.read(strip)
    seconds, peak, found = project(huge, 2, methods.panorama_answer(np.tile(narrow, (256, 1, 1)), 2), runs=2)
    row("32768x16384", 2, f"{seconds * 1e3:.0f}", peak, found)


def formats() -> None:
    table("Whole process, degree 3", "Floor ms", "1 thread ms", "Over the floor", "All threads ms", "MiB")
    panorama, cube = cache(lambda: scenes.photo(10000, 5000)), cache(lambda: scenes.faces(2048))
    jobs = [
        (f"10000x5000 `{name}`", made(name, panorama, compression))
        for name, compression in [
            ("sky.hdr", "zip"),
            ("sky.pfm", "none"),
            *((f"{compression}-50m.exr", compression) for compression in ("none", "zips", "zip", "piz", "dwab")),
            ("sky.png", "zip"),
            ("sky.jpg", "jpeg:90"),
            ("sky.tif", "zip"),
            ("sky.webp", "webp:90"),
            ("sky.jxl", "jpegxl:90"),
            ("sky.bmp", "none"),
            ("plain.tga", "none"),
            ("runs.tga", "rle"),
        ]
    ]
    by_hand: dict[str, Callable[[], bytes]] = {
        "8192x4096 `gain-map.jpg`": lambda: scenes.ultra_hdr(scenes.photo(8192, 4096)),
        "6x2048² `rgba16f.dds`": lambda: scenes.dds(2048, 10, scenes.rgba16f(cube())),
        "6x2048² `rgba16f.ktx2`": lambda: scenes.ktx2(2048, 97, scenes.rgba16f(cube())),
        "6x2048² `rgba16f-zstd.ktx2`": lambda: scenes.ktx2(2048, 97, scenes.rgba16f(cube()), "zstd"),
        "6x2048² `rgba16f-zlib.ktx2`": lambda: scenes.ktx2(2048, 97, scenes.rgba16f(cube()), "zlib"),
        "6x2048² `bc6h.dds`": lambda: scenes.dds(2048, 95, scenes.random_blocks(2048, 31, 3)),
        "6x2048² `bc7-opaque.dds`": lambda: scenes.dds(2048, 99, scenes.random_blocks(2048, 3, 2)),
        "6x2048² `etc2.ktx2`": lambda: scenes.ktx2(2048, 148, scenes.random_blocks(2048, 0, 0)[::2]),
        "6x2048² `astc.ktx2`": lambda: scenes.ktx2(2048, 158, scenes.astc_blocks(2048)),
        "6x2048² `rgbd.env`": lambda: scenes.babylon(cube()),
    }
    for job, contents in by_hand.items():
        path = FOLDER / job.split("`")[1]
        if not path.exists():
            path.write_bytes(contents())
        jobs.append((job, path))
    for job, path in jobs:
        command, floor = (SHPROJ, "project", path, "-d", 3), float(output(SPEED, "floor", path))
        alone, (together, peak, printed) = process(3, *command, "--threads", 1)[0], process(3, *command)
        checked(coefficients(printed), coefficients(output(*command, "--backend", "reference")), 3)
        row(job, f"{floor * 1e3:.0f}", f"{alone * 1e3:.0f}", f"{alone / floor:.2f}", f"{together * 1e3:.0f}", peak)


def layouts() -> None:
    table("Whole process, 2048² `.hdr`", "Degree 2 ms", "Degree 8 ms", "Degree 128 ms", "MiB")
    square = made("square.hdr", partial(scenes.photo, 2048, 2048))
    for layout in ("panorama", "openexr-panorama", "dome", "angular", "mirror-ball", "octahedral"):
        command = (SHPROJ, "project", square, "--layout", layout)
        times, peaks, printed = zip(*(process(5, *command, "-d", degree) for degree in (2, 8, 128)), strict=True)
        checked(coefficients(printed[1]), coefficients(output(*command, "-d", 8, "--backend", "reference")), 8)
        row(f"`--layout {layout}`", *(f"{seconds * 1e3:.0f}" for seconds in times), peaks[-1])


def commands() -> None:
    table("Whole process", "1024x512 `.hdr` ms", "8192x4096 `.hdr` ms", "MiB")
    small, picture = made("1k.hdr", partial(scenes.photo, 1024, 512)), ("-o", FOLDER / "picture.png")
    for words in [
        "project",
        "project --split-sun",
        "project -d 12 --dering --rotate y:30",
        "analyze",
        "render",
        "render --view panorama -d 64 --size 2048",
        "render --view cross -d 64 --size 2048",
        "render --view cube",
        "render --view balls",
    ]:
        command = (SHPROJ, *words.split(), *(picture if words.startswith("render") else ()))
        (first, _, _), (second, peak, _) = process(10, *command, small), process(10, *command, large_hdr())
        row(f"`{words}`", f"{first * 1e3:.1f}", f"{second * 1e3:.0f}", peak)


def views() -> None:
    table("`render -d 128 --size 8192`", "s", "MiB")
    for view in ("sheet", "sheet --rotate x:30", "panorama", "cross", "cube"):
        options = f"-d 128 --size 8192 --view {view}".split()
        seconds, peak, _ = process(1, SHPROJ, "render", large_hdr(), *options, "-o", FOLDER / "picture.png")
        row(f"`--view {view}`", f"{seconds:.1f}", peak)


def small_skies() -> list[Path]:
    return [made(f"1k-{seed}.hdr", partial(scenes.photo, 1024, 512, seed)) for seed in range(200)]


def batch() -> None:
    table("`batch` of 1024x512 `.hdr`", "s", "MiB", "Unchanged s", "cmgen on each s", "Times faster")
    sources = small_skies()
    for count in (200, 2000):
        inputs, outputs = FOLDER / f"batch-{count}", FOLDER / f"batch-{count}-out"
        if not inputs.exists():
            inputs.mkdir()
            for i in range(count):
                (inputs / f"sky{i}.hdr").hardlink_to(sources[i % 200])
        command = (SHPROJ, "batch", inputs, "-o", outputs)
        (seconds, peak, _), again = process(3, *command, "--force"), process(3, *command)[0]
        checked(coefficients((outputs / "sky7.json").read_text()), answer_of(scenes.read(sources[7]), 2), 2)
        peer = ["", ""]
        if count == len(sources):
            theirs = best_of(1, lambda: [output("cmgen", "--sh=3", source) for source in sources])
            peer = [f"{theirs:.1f}", f"{theirs / seconds:.0f}"]
        row(f"{count} files", f"{seconds:.2f}", peak, f"{again:.3f}", *peer)
