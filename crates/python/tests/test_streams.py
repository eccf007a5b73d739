"""CUDA tensors follow the caller's stream, and a call waits only if it must. These need a GPU."""

import ctypes
import gc
import os
import threading
from contextlib import contextmanager

import numpy as np
import occlude
import pytest
from support import MAP, box, joined, placed

# Tens of milliseconds.
CYCLES = 100_000_000
CENTRE, EAST = [0, 0, 0], [1, 0, 0]


@pytest.fixture
def mesh(torch):
    return torch.tensor(box()[0], device="cuda").float(), torch.tensor(box()[1], device="cuda")


@contextmanager
def held(torch):
    """The current stream runs nothing until the block ends. It fails if a call waits for it."""
    gate = torch.zeros(1, dtype=torch.int32).pin_memory()
    driver = ctypes.CDLL("nvcuda" if os.name == "nt" else "libcuda.so.1")
    stream, address = map(
        ctypes.c_void_p, (torch.cuda.current_stream().cuda_stream, gate.data_ptr())
    )
    assert driver.cuStreamWaitValue32_v2(stream, address, 1, 0) == 0
    rescue = threading.Timer(5, gate.fill_, [1])
    rescue.start()
    try:
        yield
        assert gate.item() == 0, "a call has waited for the stream"
    finally:
        rescue.cancel()
        gate.fill_(1)
        torch.cuda.synchronize()


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("start", ["mesh", "packed mesh", "instances", "built instances", "packed"])
def test_making_moving_querying_and_dropping_a_scene_wait_for_nothing(torch, start, dtype):
    vertices, faces = box()
    corners, still = (torch.tensor(it.astype(dtype)).cuda() for it in (vertices, placed([CENTRE])))
    origins, is_instanced = corners[:1] * 0, "mesh" not in start
    make = {
        "mesh": lambda: occlude.Scene(corners * 1, faces),
        "packed mesh": lambda: occlude.Scene(vertices, faces),
        "instances": lambda: occlude.Scene.instanced([box()], 0, still * 1),
        "built instances": lambda: occlude.Scene.instanced([(corners * 1, faces)], 0, still * 1),
        "packed": lambda: occlude.Scene.instanced([box()], 0, placed([CENTRE]).astype(dtype)),
    }[start]

    def move(scene, half):
        if is_instanced:
            scene.update(transforms=still * 1)
        scene.update(corners * half)
        return scene

    def ask_ahead(scene):
        # The first query after float64 positions waits to learn whether one origin serves them.
        return [scene.closest(origins, EAST).t] if dtype == "float32" else []

    # The driver may wait as it loads a kernel, and torch as it takes memory.
    move(make(), 1).closest(origins, EAST)
    with held(torch):
        make()
        scene = move(make(), 2)
        ahead = ask_ahead(scene) + ask_ahead(move(scene, 3))
    first = scene.closest(origins, EAST).t
    with held(torch):
        second = scene.closest(origins, EAST).t
        move(scene, 4)
        del scene
    assert [t.item() for t in ahead] == ([2, 3] if dtype == "float32" else [])
    assert [first.item(), second.item()] == [3, 3]


def test_a_query_that_runs_ahead_of_a_leap_onto_a_map_is_precise(torch):
    places = [np.zeros(3), MAP.round(), -MAP.round()]
    moves = [torch.tensor(placed([place])).float().cuda() for place in places]
    origins = [torch.tensor(place + [0, 1, 0]).cuda() for place in places]
    scene, found = occlude.Scene.instanced([box(0.1)], 0, moves[0]), []
    scene.update(transforms=moves[0])
    scene.closest(origins[0], [0, -1, 0])
    with held(torch):
        for transforms, origin in zip(moves, origins, strict=True):
            scene.update(transforms=transforms)
            found.append(scene.closest(origin, [0, -1, 0]).t)
    assert [t.item() for t in found] == pytest.approx([0.9] * 3)


@pytest.mark.parametrize("part", ["vertices", "transforms"])
def test_a_query_is_right_while_an_update_that_moves_parts_far_apart_is_pending(torch, part):
    def boxes(places):
        return joined(*(box(0.5, place) for place in places))

    near, apart = np.array([MAP, MAP + 3]), np.array([MAP, -MAP])
    if part == "vertices":
        scene = occlude.Scene(*boxes(near))
    else:
        scene = occlude.Scene.instanced([box(0.5)], 0, placed(near))
    for places in (near, near, apart, near, apart):
        moved = torch.tensor(boxes(places)[0] if part == "vertices" else placed(places)).cuda()
        origins = torch.tensor(places + [0.499, 0, 0]).cuda()
        torch.cuda._sleep(CYCLES)
        scene.update(**{part: moved})
        assert scene.closest(origins, EAST).t.tolist() == pytest.approx([0.001] * 2, abs=1e-6)


def test_a_query_runs_after_the_streams_work_and_does_not_wait_for_it(torch, cube):
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        origins = torch.zeros(4096, 3, device="cuda", requires_grad=True)
        assert cube.contains(origins).all() and origins.detach().add_(0).sum() == 0
        torch.cuda._sleep(CYCLES)
        origins.detach().add_(5)
        inside = cube.contains(origins)
        origins.detach().add_(-5)
        assert not stream.query()
        assert not inside.any()


@pytest.mark.parametrize("instanced", [False, True])
def test_updates_and_queries_on_two_streams_keep_the_order_of_their_calls(torch, mesh, instanced):
    if instanced:
        scene = occlude.Scene.instanced([box()], 0, placed([CENTRE]))
        moves = [
            {"transforms": torch.tensor(placed([CENTRE], k)).float().cuda()} for k in (1, 2, 3)
        ]
    else:
        scene = occlude.Scene(*mesh)
        moves = [{"vertices": mesh[0] * k} for k in (1, 2, 3)]
    origins, mover, asker = torch.zeros(64, 3).cuda(), torch.cuda.Stream(), torch.cuda.Stream()
    # The first calls load kernels and take memory, which may wait.
    for _ in range(2):
        scene.update(**moves[0])
        with torch.cuda.stream(asker):
            kept = [scene.closest(origins, EAST) for _ in range(3)]
    del kept
    torch.cuda.synchronize()

    with torch.cuda.stream(mover):
        torch.cuda._sleep(CYCLES)
        scene.update(**moves[1])
    with torch.cuda.stream(asker):
        after_slow_update = scene.closest(origins, EAST).t
        torch.cuda._sleep(CYCLES)
        before_fast_update = scene.closest(origins, EAST).t
    with torch.cuda.stream(mover):
        scene.update(**moves[2])
    assert not asker.query()
    assert scene.closest(CENTRE, EAST).t == 3
    assert after_slow_update.eq(2).all() and before_fast_update.eq(2).all()


def test_a_bad_vertex_on_the_device_is_raised_until_the_next_update(torch, mesh):
    scene, bad = occlude.Scene(*mesh), mesh[0].clone()
    bad[3, 1] = torch.nan
    with pytest.raises(ValueError, match="vertex 3"):
        occlude.Scene(bad, mesh[1])
    scene.update(bad)
    torch.cuda.synchronize()
    for origins in (mesh[0], CENTRE):
        with pytest.raises(ValueError, match="vertex 3"):
            scene.occluded(origins, EAST)
    scene.update(mesh[0])
    assert scene.closest(mesh[0] * 0, EAST).t.eq(1).all()


def test_a_call_keeps_no_tensor_alive_and_a_scene_may_go_before_its_query_has_run(torch, mesh):
    scene, before = occlude.Scene(*mesh), torch.cuda.memory_allocated()
    torch.cuda._sleep(CYCLES)
    hit = scene.occluded(torch.zeros(1 << 20, 3, device="cuda", dtype=torch.bfloat16), EAST)
    del scene
    gc.collect()
    assert hit.all()
    del hit
    assert torch.cuda.memory_allocated() <= before


def test_writing_one_part_of_the_hits_leaves_another_fit_for_autograd(torch, cube):
    hits, weight = (
        cube.closest(torch.zeros(7, 3).cuda(), EAST),
        torch.ones(()).cuda().requires_grad_(),
    )
    loss = (weight * hits.t).sum()
    hits.normal.zero_()
    loss.backward()
    assert weight.grad == 7


def test_cupy_arrays_follow_its_current_stream_and_may_run_backwards(torch, cube):
    cupy = pytest.importorskip("cupy")
    host = np.array([[0, 0, 0], [0, 0, 0.5], [0, 0, 5]], "f4")
    points, source = cupy.zeros((3, 3), "f4"), cupy.asarray(host)
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        cube.contains(points)
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
            torch.cuda._sleep(CYCLES)
        points.data.copy_from_device_async(source.data, host.nbytes, stream)
        inside = cube.contains(points[::-1])
        assert not stream.done
        assert inside.get().tolist() == [False, True, True]


def test_jax_waits_for_a_result_that_is_still_being_written(torch, cube):
    jnp = pytest.importorskip("jax.numpy")
    points = jnp.zeros((4096, 3))
    assert cube.contains(points).all()
    torch.cuda._sleep(CYCLES)
    outside, inside = cube.contains(points + 5), cube.contains(points)
    assert inside.all() and not outside.any()
