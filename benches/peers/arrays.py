"""The sections whose texels are in memory."""

import time
from collections.abc import Callable
from functools import partial

import methods
import numpy as np
import scenes
import shproj
from harness import FOLDER, SPEED, best_of, checked, output, row, table
from methods import Timed, error
from scenes import Array

COLUMNS = ("Degree", "Rust ms", "Python ms", "Error", "Peer", "Peer ms", "Peer's error", "Times faster")
HIGH_DEGREES = (32, 64, 128)
# As many as `speed` makes.
RUNS = 30


def let_openblas_rest() -> None:
    """Its threads spin for a while after their last job."""
    time.sleep(0.5)


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1e3:.3g}"


def projection(image: Array, degree: int) -> Timed:
    return lambda: np.asarray(shproj.project(image, degree))


def fastest(peers: dict[str, list[Timed]]) -> tuple[float, str, Array]:
    """The best time of any form, its peer's name, and its result."""
    forms = [(best_of(7, form), name, form) for name, forms in peers.items() for form in forms]
    seconds, name, form = min(forms, key=lambda timed: timed[0])
    return seconds, name, form()


def in_rust(job: str, given: Array, *sizes: int) -> tuple[list[float], Array]:
    """The times that `speed` prints for a job, and its rows of RGB."""
    given.tofile(FOLDER / "given.raw")
    let_openblas_rest()
    printed = output(SPEED, job, FOLDER / "given.raw", FOLDER / "result.raw", *sizes)
    return [float(word) for word in printed.split()], np.fromfile(FOLDER / "result.raw").reshape(-1, 3)


def side_by_side(
    job: str, degree: int, answer: Array, rust: tuple[float, Array], python: Timed, peer: tuple[float, str, Array]
) -> None:
    (rust_seconds, rust_result), (seconds, name, result) = rust, peer
    let_openblas_rest()
    our_seconds = best_of(RUNS, python)
    checked(rust_result, answer, degree)
    our_cells = (
        milliseconds(rust_seconds),
        milliseconds(our_seconds),
        checked(python().reshape(-1, 3), answer, degree),
    )
    their_cells = (name, milliseconds(seconds), f"{error(result, answer):.0e}")
    row(job, degree, *our_cells, *their_cells, f"{seconds / our_seconds:.1f}")


def cubes(job: str, faces: Array, degree: int) -> float:
    """Prints a row, and gives our time over that of only reading the texels."""
    size = faces.shape[1]
    peers = {"numpy": methods.numpy_cube(faces, degree)} if methods.basis_fits(size, degree) else {}
    if len(faces) == 6:
        peers["ducc0"] = [methods.ducc0_cube(faces, degree)]
    peer = fastest(peers)
    (seconds, reading), result = in_rust("project", faces, size, size, degree)
    python = projection(faces.reshape(-1, 6, size, size, 3), degree)
    side_by_side(job, degree, methods.cube_answer(faces, degree), (seconds, result), python, peer)
    return seconds / reading


def panorama(height: int, degree: int) -> None:
    image = scenes.photo(2 * height, height)
    peers = {
        "numpy": methods.numpy_panorama(image, degree),
        "ducc0": methods.ducc0_panorama(image, degree),
        "pyshtools": methods.pyshtools_panorama(image, degree),
    }
    their_seconds, name, about_y = fastest(peers)
    (seconds, _), result = in_rust("project", image, 2 * height, height, degree)
    job, answer = f"panorama of {2 * height}x{height}", methods.panorama_answer(image, degree)
    side_by_side(
        job,
        degree,
        answer,
        (seconds, result),
        projection(image, degree),
        (their_seconds, name, methods.to_native(about_y, degree)),
    )
    if name == "numpy" and degree == max(HIGH_DEGREES):
        del peers[name]
        their_seconds, name, about_y = fastest(peers)
        side_by_side(
            job,
            degree,
            answer,
            (seconds, result),
            projection(image, degree),
            (their_seconds, name, methods.to_native(about_y, degree)),
        )


def small_panoramas(job: str, count: int) -> float:
    """Prints a row for so many panoramas of 128x64, and gives our time over that of only reading them."""
    images = scenes.photo(128, 64) * np.linspace(1, 2, count, dtype=np.float32)[:, None, None, None]
    weights = methods.panorama_basis(128, 64, 2)
    peer = fastest({"numpy": methods.numpy_product(weights.astype(np.float32), images.reshape(count, -1, 3))})
    (seconds, reading), result = in_rust("project", images, 128, 64, 2)
    answer = np.concatenate([weights @ image.reshape(-1, 3) for image in images])
    side_by_side(job, 2, answer, (seconds, result), projection(images, 2), peer)
    return seconds / reading


def small() -> None:
    table("In memory, f32", *COLUMNS)
    small_panoramas("panorama of 128x64", 1)
    over_reading = small_panoramas("10,000 of those", 10_000)
    print(f"\nThe 10,000 take {over_reading:.2f} times as long as only reading them.")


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
    over_reading = cubes("1000 cubes of 32²", scenes.faces(32, 6000), 2)
    print(f"\nThe 1000 cubes take {over_reading:.2f} times as long as only reading them.")


def reconstruction() -> None:
    table("`Sh::reconstruct`", *COLUMNS)
    for size in (256, 1024):
        for degree in HIGH_DEGREES:
            rows = methods.cube_answer(scenes.faces(64), degree)
            answer = methods.ducc0_reconstruction(rows, size, np.float64)().T
            their_seconds, name, planar = fastest({"ducc0": [methods.ducc0_reconstruction(rows, size, np.float32)]})
            (seconds,), result = in_rust("reconstruct", rows, size)
            python = partial(shproj.Sh(rows).reconstruct, size, "cube")
            side_by_side(f"cube of {size}²", degree, answer, (seconds, result), python, (their_seconds, name, planar.T))
