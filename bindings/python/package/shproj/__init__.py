"""Projects HDR cubemaps and panoramas onto real spherical harmonics.

>>> import numpy as np, shproj
>>> sh = shproj.project(np.ones((32, 64, 3), np.float32), 2)
>>> np.asarray(sh).shape, round(float(sh.at([0, 1, 0])[0]), 2)
((9, 3), 1.0)

The basis is real and orthonormal, with the Condon-Shortley phase and polar axis +z. Coefficient (l, m) is in row
l(l+1)+m. Images have +Y up, and a panorama has +Z in its centre and +X three quarters across.
"""

from _shproj.native import VERSION as __version__

from ._geometry import basis, rotation_matrix, texels
from ._images import Reading, bake, fit, prefilter, project, set_threads
from ._sh import Sh, Sun, load

__all__ = [
    "Reading",
    "Sh",
    "Sun",
    "__version__",
    "bake",
    "basis",
    "fit",
    "load",
    "prefilter",
    "project",
    "rotation_matrix",
    "set_threads",
    "texels",
]
