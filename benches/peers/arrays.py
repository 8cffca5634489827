"""The sections whose texels are in memory."""

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import methods
import numpy as np
import scenes
import shproj
from harness import FOLDER, SPEED, best_of, checked, output, row, table
from methods import Timed, error
from scenes import Array

COLUMNS = ("Degree", "Rust ms", "Python ms", "Error", "Peer", "Peer ms", "Peer's error", "Times faster")
HIGH_DEGREES = (32, 64, 128)
# Memory's speed drifts, so everyone takes turns. `speed` makes as many runs in a turn.
TURNS, RUNS = 4, 30


class Job(NamedTuple):
    name: str
    degree: int
    answer: Array
    given: Array
    rust: tuple[object, ...]
    """The subcommand of `speed`, and its sizes."""
    python: Timed


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.3g}"


def projection(image: Array, degree: int) -> Timed:
    return lambda: np.asarray(shproj.project(image, degree))


def side_by_side(job: Job, peers: dict[str, list[Timed]], to_rows: Callable[[Array], Array] = np.asarray) -> None:
    """Prints a row. Of the peers' forms, the fastest stands."""
    forms = [(best_of(3, form), name, form) for name, forms in peers.items() for form in forms]
    _, name, peer = min(forms, key=lambda timed: timed[0])
    given, result = FOLDER / "given.raw", FOLDER / "result.raw"
    job.given.tofile(given)
    turns = []
    for _ in range(TURNS):
        theirs = best_of(7, peer)
        time.sleep(0.5)  # OpenBLAS's threads spin for a while after their last job.
        in_rust = float(output(SPEED, job.rust[0], given, result, *job.rust[1:]))
        turns.append((in_rust, best_of(RUNS, job.python), theirs))
    in_rust, in_python, theirs = np.min(turns, axis=0)
    checked(np.fromfile(result).reshape(-1, 3), job.answer, job.degree)
    our_error = checked(job.python().reshape(-1, 3), job.answer, job.degree)
    their_cells = (name, milliseconds(theirs), f"{error(to_rows(peer()), job.answer):.0e}")
    ratios = f"{theirs / in_rust:.1f}, {theirs / in_python:.1f}"
    row(job.name, job.degree, milliseconds(in_rust), milliseconds(in_python), our_error, *their_cells, ratios)


def cubes(name: str, faces: Array, degree: int) -> None:
    size = faces.shape[1]
    peers = {"numpy": methods.numpy_cube(faces, degree)} if methods.basis_fits(size, degree) else {}
    if len(faces) == 6:
        peers["ducc0"] = [methods.ducc0_cube(faces, degree)]
    rust, python = ("project", size, size, degree), projection(faces.reshape(-1, 6, size, size, 3), degree)
    side_by_side(Job(name, degree, methods.cube_answer(faces, degree), faces, rust, python), peers)


def panorama(height: int, degree: int) -> None:
    image = scenes.photo(2 * height, height)
    peers = {
        "numpy": methods.numpy_panorama(image, degree),
        "ducc0": methods.ducc0_panorama(image, degree),
        "pyshtools": methods.pyshtools_panorama(image, degree),
    }
    name, rust = f"panorama of {2 * height}x{height}", ("project", 2 * height, height, degree)
    job = Job(name, degree, methods.panorama_answer(image, degree), image, rust, projection(image, degree))
    side_by_side(job, peers, partial(methods.to_native, degree=degree))


def small_panoramas(name: str, count: int) -> None:
    images = scenes.photo(128, 64) * np.linspace(1, 2, count, dtype=np.float32)[:, None, None, None]
    weights = methods.panorama_basis(128, 64, 2)
    answer = np.concatenate([weights @ image.reshape(-1, 3) for image in images])
    peers = {"numpy": methods.numpy_product(weights.astype(np.float32), images.reshape(count, -1, 3))}
    side_by_side(Job(name, 2, answer, images, ("project", 128, 64, 2), projection(images, 2)), peers)


def forms() -> None:
    table("`project` at degree 2, ms", "128x64", "1000x500", "6000x3000")
    images = [scenes.photo(2 * height, height) for height in (64, 500, 3000)]
    views: dict[str, Callable[[Array], Array]] = {
        "float32": lambda image: image,
        "float16": lambda image: np.minimum(image, 6e4).astype(np.float16),
        "float64": lambda image: image.astype(np.float64),
        "uint8": lambda image: np.minimum(100 * image, 255).astype(np.uint8),
        "channels first": lambda image: np.moveaxis(np.moveaxis(image, 2, 0).copy(), 0, 2),
        "rows reversed": lambda image: image[::-1],
        "channels reversed": lambda image: image[..., ::-1],
        "RGB of RGBA": lambda image: image[..., [0, 1, 2, 0]].copy()[..., :3],
        "Fortran's order": np.asfortranarray,
    }
    for name, view in views.items():
        row(name, *(milliseconds(best_of(10, projection(view(image), 2))) for image in images))


def memory() -> None:
    table("In memory, f32", *COLUMNS)
    cubes("cube of 1024²", scenes.faces(1024), 2)
    for degree in (8, 16):
        cubes("cube of 512²", scenes.faces(512), degree)
    for size in (256, 1024):
        for degree in HIGH_DEGREES:
            cubes(f"cube of {size}²", scenes.faces(size), degree)
    for degree in (2, 8, 16, 64, 128):
        panorama(2048, degree)
    panorama(512, 128)
    cubes("1000 cubes of 32²", scenes.faces(32, 6000), 2)
    small_panoramas("panorama of 128x64", 1)
    small_panoramas("10,000 of those", 10_000)


def reconstruction() -> None:
    table("`Sh::reconstruct`", *COLUMNS)
    for size in (256, 1024):
        for degree in HIGH_DEGREES:
            rows = methods.cube_answer(scenes.faces(64), degree)
            answer = methods.ducc0_reconstruction(rows, size, np.float64)().T
            python = partial(shproj.Sh(rows).reconstruct, size, "cube")
            job = Job(f"cube of {size}²", degree, answer, rows, ("reconstruct", size), python)
            side_by_side(job, {"ducc0": [methods.ducc0_reconstruction(rows, size, np.float32)]}, np.transpose)
