"""What the sections share: timing, checking and printing."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from methods import error
from scenes import Array

SHPROJ, SPEED, FOLDER = sys.argv[1], sys.argv[2], Path(sys.argv[3])


def best_of(runs: int, work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(runs))


def output(*command: object) -> str:
    return subprocess.run([str(word) for word in command], check=True, capture_output=True, text=True).stdout


def table(*columns: str) -> None:
    print(f"\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}")


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def checked(result: Array, answer: Array, degree: int) -> str:
    found = error(result, answer)
    if not found <= (1e-5 if degree <= 32 else 1e-4):
        sys.exit(f"shproj's answer is wrong: the error is {found:.1e}")
    return f"{found:.0e}"
