"""CUDA tensors follow the caller's stream, and nothing waits. These need a GPU."""

import gc

import numpy as np
import occlude
import pytest
from support import box, placed

# Tens of milliseconds.
CYCLES = 100_000_000
CENTRE, EAST = [0, 0, 0], [1, 0, 0]


@pytest.fixture
def mesh(torch):
    return torch.tensor(box()[0], device="cuda").float(), torch.tensor(box()[1], device="cuda")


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
