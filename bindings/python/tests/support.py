"""Scenes and comparisons that the tests share."""

import subprocess
import sys
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[3]
SUNRISE = ROOT / "assets/sunrise.hdr"


def noise(*shape, dtype=np.float32):
    return np.random.default_rng(sum(shape)).random(shape).astype(dtype)


def directions(*shape):
    points = np.random.default_rng(1).normal(size=(*shape, 3))
    return points / np.linalg.norm(points, axis=-1, keepdims=True)


def assert_close(result, expected, tolerance=1e-5):
    result, expected = np.asarray(result), np.asarray(expected)
    assert result.shape == expected.shape
    assert np.linalg.norm(result - expected) <= tolerance * np.linalg.norm(expected)


def command(*words, status=0):
    """Runs the `shproj` that the wheel installed."""
    done = subprocess.run(
        [Path(sys.executable).with_name("shproj"), *map(str, words)], check=False, capture_output=True, text=True
    )
    assert done.returncode == status, done.stderr
    return done.stderr if status else done.stdout


def script(source, **options):
    """Runs Python in a process of its own. The limit only keeps a hang from lasting for ever."""
    done = subprocess.run(
        [sys.executable, "-c", source], check=False, capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
