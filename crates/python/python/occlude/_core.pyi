import datetime
import os
from collections.abc import Iterable
from typing import Final, Literal, final

from ._records import Array, Device, Hits

__all__ = [
    "ALL",
    "Scene",
    "__version__",
    "devices",
    "run_command",
    "suite_workload",
    "time_rust_call",
    "wait_for_default_stream",
]

__version__: Final[str]
ALL: Final[int]

def devices() -> list[Device]: ...
def run_command(arguments: list[str]) -> int: ...
def suite_workload(
    path: os.PathLike[str], tiled: bool, count: int
) -> tuple[Array, Array, list[tuple[str, Array]]]: ...
def time_rust_call(scene: Scene, rays: Array, repeats: int) -> list[float]: ...
def wait_for_default_stream(ordinal: int, stream: int) -> None: ...

@final
class Scene:
    def __new__(
        cls, vertices: Array, faces: Array, device: object = None, *, distinct_faces: bool = False
    ) -> Scene: ...
    @staticmethod
    def load(
        path: str | os.PathLike[str],
        device: object = None,
        *,
        instanced: bool = False,
        opaque: bool = False,
    ) -> Scene: ...
    @staticmethod
    def instanced(
        meshes: Iterable[tuple[Array, Array]],
        mesh_ids: Array,
        transforms: Array,
        masks: Array | None = None,
        device: object = None,
        *,
        distinct_faces: bool = False,
    ) -> Scene: ...
    @property
    def device(self) -> str: ...
    @property
    def vertices(self) -> Array: ...
    @property
    def faces(self) -> Array: ...
    @property
    def meshes(self) -> list[tuple[Array, Array]]: ...
    @property
    def mesh_ids(self) -> Array: ...
    @property
    def transforms(self) -> Array: ...
    def occluded(
        self, origins: Array, directions: Array, tmin: Array = 0, tmax: Array = ..., mask: int = ...
    ) -> Array: ...
    def closest(
        self, origins: Array, directions: Array, tmin: Array = 0, tmax: Array = ..., mask: int = ...
    ) -> Hits: ...
    def count(
        self, origins: Array, directions: Array, tmin: Array = 0, tmax: Array = ..., mask: int = ...
    ) -> Array: ...
    def visible(self, a: Array, b: Array, mask: int = ...) -> Array: ...
    def contains(self, points: Array, mask: int = ...) -> Array: ...
    def update(
        self, vertices: Array | None = None, transforms: Array | None = None, mesh: int = 0
    ) -> None: ...
    def ambient_occlusion(
        self,
        points: Array | None = None,
        normals: Array | None = None,
        *,
        samples: int = 1024,
        distance: float | None = None,
    ) -> Array: ...
    def sun_hours(
        self,
        points: Array | None = None,
        normals: Array | None = None,
        *,
        up: Literal["y", "z"],
        at: tuple[float, float],
        date: str | datetime.date,
        north: float = 0.0,
        grid: float | None = None,
        step: float = ...,
        hours: str | None = None,
        zone: str | None = None,
    ) -> Array: ...
    def sky_view(
        self,
        points: Array | None = None,
        normals: Array | None = None,
        *,
        up: Literal["y", "z"],
        north: float = 0.0,
        grid: float | None = None,
        samples: int = 1024,
    ) -> Array: ...
