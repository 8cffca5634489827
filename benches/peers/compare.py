"""Times shproj beside its peers and prints Markdown tables. `run.sh` starts it."""

import re
import sys
from importlib.metadata import version
from pathlib import Path

import methods
from arrays import forms, memory, reconstruction
from baking import baking, sources
from harness import SPEED, output
from processes import batch, commands, files, formats, large_hdr, layouts, openexr, scaling, views


def survey() -> None:
    print("\n" + output(SPEED, "survey"), end="", flush=True)


def main() -> None:
    processor = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[:1]
    peers = [f"{name} {version(name)}" for name in ("numpy", "ducc0", "pyshtools", "OpenEXR")]
    print(*processor, f"{methods.THREADS} threads", *peers, sep=", ")
    print(f"The 8k .hdr takes {large_hdr().stat().st_size / 8192 / 4096:.2f} bytes a texel.")
    against_peers = (memory, reconstruction, files, openexr, batch, baking)
    for section in (*against_peers, sources, forms, scaling, formats, layouts, commands, views, survey):
        if section.__name__ in sys.argv[4:] or not sys.argv[4:]:
            section()


if __name__ == "__main__":
    main()
