"""Fast, watertight ray queries on any GPU, for numpy arrays and CUDA tensors.

>>> scene = Scene([[0, 0, 1], [1, 0, 1], [0, 1, 1]], [[0, 1, 2]])
>>> scene.occluded([0.2, 0.2, 0], [[0, 0, 1], [0, 0, -1]])
array([ True, False])
"""

from ._core import ALL, Scene, __version__, devices
from ._records import Cells, Device, Hits

__all__ = ["ALL", "Cells", "Device", "Hits", "Scene", "__version__", "devices"]
