"""Times occlude from Python: the suite's rays from torch tensors, a small call, builds and refits,
and numpy beside the Rust call. Each time is a median by the host's clock, until the GPU is idle.
The suite's rates are those of ten calls in a row.
"""

import argparse
import statistics
import time
import timeit
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import occlude
import torch
from occlude._core import suite_workload, time_rust_call

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class Workload(NamedTuple):
    name: str
    vertices: Any
    faces: Any
    rays: dict[str, Any]
    packed: occlude.Scene


def prepare(path: Path, tiled: bool, count: int) -> Workload:
    vertices, faces, sets = suite_workload(path, tiled, count)
    name = path.stem + " x 64" * tiled
    return Workload(name, vertices, faces, dict(sets), occlude.Scene(vertices, faces))


def on_device(array: Any) -> Any:
    return torch.from_numpy(array).to(DEVICE)


def columns(rows: Any) -> tuple[Any, Any, float, float]:
    """Separate origins and directions. A set of the suite has one range for all its rays."""
    pack = np.ascontiguousarray if isinstance(rows, np.ndarray) else torch.Tensor.contiguous
    return pack(rows[:, :3]), pack(rows[:, 4:7]), float(rows[0, 3]), float(rows[0, 7])


def seconds(call: Callable[[], object], repeats: int = 15, in_a_row: int = 1) -> float:
    wait = torch.cuda.current_stream().synchronize if DEVICE == "cuda" else lambda: None
    times = []
    for _ in range(repeats + 2):
        start = time.perf_counter()
        for _ in range(in_a_row):
            call()
        wait()
        times.append((time.perf_counter() - start) / in_a_row)
    return statistics.median(times[2:])


def row(*cells: object) -> str:
    return "| " + " | ".join(map(str, cells)) + " |"


def header(*cells: str) -> str:
    return f"\n{row(*cells)}\n" + "|---" * len(cells) + "|"


def suite(workloads: list[Workload]) -> Iterator[str]:
    kinds = ["occluded", "closest"]
    yield header(
        "Scene", "Rays", *(f"{it}, Mrays/s" for it in kinds), "GPU-built: occluded", "closest"
    )
    table = []
    for work in workloads:
        built = occlude.Scene(on_device(work.vertices), on_device(work.faces))
        for name, rows in work.rays.items():
            rays = columns(on_device(rows))
            calls = [
                partial(getattr(it, kind), *rays) for it in (work.packed, built) for kind in kinds
            ]
            table.append([len(rows) / seconds(call, 3, 10) / 1e6 for call in calls])
            yield row(work.name, name, *(f"{rate:,.0f}" for rate in table[-1]))
    means = map(statistics.geometric_mean, zip(*table, strict=True))
    yield row("Geometric mean", "", *(f"{rate:,.0f}" for rate in means))


def small_calls(workloads: list[Workload]) -> Iterator[str]:
    yield header("1,000 `ao` rays", "occluded, µs", "in a row", "closest, µs", "in a row")
    for work in workloads:
        rays = columns(on_device(work.rays["ao"][:1000]))
        calls = [partial(query, *rays) for query in (work.packed.occluded, work.packed.closest)]
        times = [time for call in calls for time in (seconds(call, 200), seconds(call, 3, 100))]
        yield row(work.name, *(f"{1e6 * time:.1f}" for time in times))


def builds(workloads: list[Workload]) -> Iterator[str]:
    updates = "`update`, ms", "in a row", "float64", "among 1,000 instances", "their transforms"
    yield header("Scene", "Triangles", "`Scene`, ms", *updates)
    for work in workloads:
        vertices, faces = on_device(work.vertices), on_device(work.faces)
        build = partial(occlude.Scene, vertices, faces)
        refit = partial(build().update, vertices)
        transforms = torch.eye(4, device=DEVICE).repeat(1000, 1, 1)
        transforms[:, :3, 3] = 10 * float(np.ptp(work.vertices)) * torch.rand(1000, 3)
        field = occlude.Scene.instanced([(vertices, faces)], 0, transforms)
        times = [seconds(build, 7), seconds(refit), seconds(refit, 3, 10)]
        times += [seconds(partial(build().update, vertices.double()))]
        times += [seconds(partial(field.update, *it)) for it in ([vertices], [None, transforms])]
        yield row(work.name, f"{len(faces):,}", *(f"{1e3 * time:.3f}" for time in times))


def numpy_calls(work: Workload) -> Iterator[str]:
    yield header(f"`ao` rays, {work.name}", "numpy, ms", "`Tracer::occluded_into`, ms", "Ratio")
    rows = work.rays["ao"]
    for count in sorted({min(size, len(rows)) for size in (1000, 32_768, 500_000, len(rows))}):
        repeats = 15 if count > 100_000 else 200
        call = partial(work.packed.occluded, *columns(rows[:count]))
        ours = statistics.median(timeit.repeat(call, number=1, repeat=repeats))
        rust = statistics.median(time_rust_call(work.packed, rows[:count], repeats))
        yield row(f"{count:,}", f"{1e3 * ours:.3f}", f"{1e3 * rust:.3f}", f"{ours / rust:.2f}")


def report(workloads: list[Workload]) -> Iterator[str]:
    names = {device.id: device.name for device in occlude.devices()}
    yield f"{names[workloads[0].packed.device]}, with tensors on {DEVICE}"
    warm_up = partial(workloads[0].packed.occluded, *columns(on_device(workloads[0].rays["ao"])))
    start = time.perf_counter()
    while time.perf_counter() < start + 0.5:
        seconds(warm_up, 1)
    yield from suite(workloads)
    yield from small_calls(workloads)
    yield from builds(workloads)
    yield from numpy_calls(workloads[0])


def prepare_all(arguments: list[str] | None = None) -> list[Workload]:
    parser = argparse.ArgumentParser(description=__doc__)
    files: dict[str, Any] = {"type": Path, "action": "append", "metavar": "FILE"}
    parser.add_argument("--mesh", required=True, help="a scene; may be repeated", **files)
    parser.add_argument("--tile", default=[], help="64 copies of a mesh as a scene", **files)
    parser.add_argument("--rays", type=int, default=1 << 22, help="the rays in each set")
    options = parser.parse_args(arguments)
    scenes = [(path, False) for path in options.mesh] + [(path, True) for path in options.tile]
    with ThreadPoolExecutor() as pool:
        return list(pool.map(lambda scene: prepare(scene[0], scene[1], options.rays), scenes))


if __name__ == "__main__":
    for line in report(prepare_all()):
        print(line, flush=True)
