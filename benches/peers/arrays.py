"""The sections whose texels are in memory."""

import time

import methods
import numpy as np
import scenes
from harness import FOLDER, SPEED, best_of, checked, output, row, table
from methods import Timed, error
from scenes import Array

COLUMNS = ("Degree", "shproj ms", "Error", "Peer", "Peer ms", "Peer's error", "Times faster")
HIGH_DEGREES = (32, 64, 128)


def fastest(peers: dict[str, list[Timed]]) -> tuple[float, str, Array]:
    """The best time of any form, its peer's name, and its result."""
    forms = [(best_of(7, form), name, form) for name, forms in peers.items() for form in forms]
    seconds, name, form = min(forms, key=lambda timed: timed[0])
    return seconds, name, form()


def ours(job: str, given: Array, *sizes: int) -> tuple[list[float], Array]:
    """The times that `speed` prints for a job, and its rows of RGB."""
    given.tofile(FOLDER / "given.raw")
    time.sleep(0.5)  # OpenBLAS's threads spin for a while after their last job.
    printed = output(SPEED, job, FOLDER / "given.raw", FOLDER / "result.raw", *sizes)
    return [float(word) for word in printed.split()], np.fromfile(FOLDER / "result.raw").reshape(-1, 3)


def side_by_side(
    job: str, degree: int, answer: Array, own: tuple[float, Array], peer: tuple[float, str, Array]
) -> None:
    (our_seconds, our_result), (seconds, name, result) = own, peer
    our_cells = (f"{our_seconds * 1e3:.2f}", checked(our_result, answer, degree))
    their_cells = (name, f"{seconds * 1e3:.1f}", f"{error(result, answer):.0e}")
    row(job, degree, *our_cells, *their_cells, f"{seconds / our_seconds:.1f}")


def cubes(job: str, faces: Array, degree: int) -> float:
    """Prints a row, and gives our time over that of only reading the texels."""
    size = faces.shape[1]
    peers = {"numpy": methods.numpy_cube(faces, degree)} if methods.basis_fits(size, degree) else {}
    if len(faces) == 6:
        peers["ducc0"] = [methods.ducc0_cube(faces, degree)]
    peer = fastest(peers)
    (seconds, reading), result = ours("project", faces, size, size, degree)
    side_by_side(job, degree, methods.cube_answer(faces, degree), (seconds, result), peer)
    return seconds / reading


def panorama(height: int, degree: int) -> None:
    image = scenes.photo(2 * height, height)
    peers = {
        "numpy": methods.numpy_panorama(image, degree),
        "ducc0": methods.ducc0_panorama(image, degree),
        "pyshtools": methods.pyshtools_panorama(image, degree),
    }
    their_seconds, name, about_y = fastest(peers)
    (seconds, _), result = ours("project", image, 2 * height, height, degree)
    job, answer = f"panorama of {2 * height}x{height}", methods.panorama_answer(image, degree)
    side_by_side(job, degree, answer, (seconds, result), (their_seconds, name, methods.to_native(about_y, degree)))
    if name == "numpy" and degree == max(HIGH_DEGREES):
        del peers[name]
        their_seconds, name, about_y = fastest(peers)
        side_by_side(job, degree, answer, (seconds, result), (their_seconds, name, methods.to_native(about_y, degree)))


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
            (seconds,), result = ours("reconstruct", rows, size)
            side_by_side(f"cube of {size}²", degree, answer, (seconds, result), (their_seconds, name, planar.T))
