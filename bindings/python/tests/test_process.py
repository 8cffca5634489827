"""Threads, signals and forks, and the manual's examples."""

import doctest
import inspect
import re
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import shproj
from support import ROOT, noise, script

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("number", range(len(EXAMPLES)))
def test_the_manuals_example_runs(number, tmp_path):
    (tmp_path / "assets").symlink_to(ROOT / "assets")
    script(EXAMPLES[number], cwd=tmp_path)


def test_a_call_does_not_wait_for_another_threads():
    printed = script("""
import os, threading, time, numpy as np, shproj

threading.Thread(target=shproj.project, args=[np.broadcast_to(np.float32(1), (1000, 32768, 65536, 3))]).start()
time.sleep(0.5)
print(shproj.project(np.ones((512, 1024))).shape, flush=True)
os._exit(0)
""")
    assert printed == "(9, 3)\n"


def test_every_public_name_has_a_docstring():
    members = [getattr(shproj, name) for name in shproj.__all__] + [
        member for name, member in vars(shproj.Sh).items() if not name.startswith("_")
    ]
    assert all(map(inspect.getdoc, members))
    assert doctest.testmod(shproj) == (0, 3)


def test_results_do_not_depend_on_threads():
    images = [noise(height, 2 * height, 3) for height in (16, 200, 700)] * 4
    expected = [np.asarray(shproj.project(image, 5)) for image in images]
    for threads in 1, 5, 0:
        shproj.set_threads(threads)
        with ThreadPoolExecutor(4) as pool:
            assert np.array_equal([np.asarray(sh) for sh in pool.map(shproj.project, images, [5] * 12)], expected)


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_a_forked_child_and_its_own_child_work(backend):
    script(f"""
import os, signal, numpy as np, shproj

images = [np.random.rand(height, 2 * height, 3) for height in (16, 1000)]

def work():
    shs = [shproj.project(image, 8).deringed() for image in images]
    return [*map(np.asarray, shs), shs[0].reconstruct(40), shs[0].reconstruct(400), shproj.prefilter(images[0], [(8, 0.5)])]

expected = work()
shproj.project(images[0], backend="{backend}")
for _ in range(2):
    if child := os.fork():
        os._exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
    signal.alarm(120)
    assert all(map(np.array_equal, work(), expected))
    if "{backend}" == "gpu":
        try:
            shproj.project(images[0], backend="gpu")
            os._exit(3)
        except RuntimeError as error:
            assert "spawn" in str(error)
""")


@pytest.mark.parametrize(
    "hours_of_work",
    [
        "shproj.project(np.broadcast_to(np.float32(1), (1000, 32768, 65536, 3)))",
        "shproj.project(np.broadcast_to(np.float32(1), (32768, 65536, 3)), 128, backend='reference')",
        "shproj.fit(np.broadcast_to(np.float32(1), (1000, 512, 1024, 3)), np.ones((512, 1024)), 32)",
        "shproj.Sh(np.ones((100, 129**2, 3))).at(np.ones((1_000_000, 3)))",
    ],
)
def test_another_thread_runs_and_its_ctrl_c_stops_the_work(hours_of_work):
    printed = script(f"""
import signal, threading, numpy as np, shproj

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Timer(0.5, signal.raise_signal, [signal.SIGINT]).start()
try:
    {hours_of_work}
except KeyboardInterrupt:
    print(round(shproj.project(np.ones((512, 1024)), 0).at([0, 1, 0])[0], 3))
""")
    assert printed == "1.0\n"
