"""The results that have several parts."""

from typing import Any, NamedTuple, TypeAlias

Array: TypeAlias = Any
"""An array of numpy, torch, CuPy or JAX. As an argument, also a list or a number."""


class Hits(NamedTuple):
    """Each ray's closest hit, in arrays with the rays' leading shape.

    Attributes:
        t: The distance in units of the direction, as float32. A miss has inf.
        triangle: The row of its mesh's faces, as int32. A miss has -1.
        instance: The instance as int32, or 0 in a scene without any. A miss has -1.
        uv: The weights of the triangle's second and third vertex, (..., 2). A miss has zeros.
        normal: The unit normal by the triangle's winding, in world space, (..., 3).
            A miss has zeros.
    """

    t: Array
    triangle: Array
    instance: Array
    uv: Array
    normal: Array


class Cells(NamedTuple):
    """A study on a grid that covers the mesh, in numpy arrays with a row for each cell.

    Attributes:
        position: Where the cell was measured, (N, 3).
        normal: The side that was measured, (N, 3).
        area: Its area.
        value: Its hours of sun, or its sky view.
    """

    position: Array
    normal: Array
    area: Array
    value: Array


class Device(NamedTuple):
    """A device that can hold a scene.

    Attributes:
        id: What to pass as `device`, such as "cuda:0", or "0" for the first of Vulkan's.
        name: Its maker's name for it.
        kind: Such as "discrete GPU" or "software driver".
        driver: The driver's name and version.
    """

    id: str
    name: str
    kind: str
    driver: str
