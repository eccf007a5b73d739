"""Threads, signals, forks and missing drivers."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import occlude
import pytest
from occlude._libraries import NUMPY
from support import box, run_python

posix = pytest.mark.skipif(os.name != "posix", reason="it needs fork and signals")


def test_threads_query_a_scene_while_another_moves_it(kind):
    vertices, faces = box()
    scene = occlude.Scene(vertices, faces)
    sizes = [kind.make((vertices * half).astype("f4")) for half in (1, 2)]
    directions = kind.make(np.tile(np.eye(3, dtype="f4"), (3000, 1)))

    def work(step):
        if step % 3 == 0:
            scene.update(sizes[step % 2])
        return np.unique(kind.read(scene.closest([0, 0, 0], directions).t)).tolist()

    with ThreadPoolExecutor(4) as pool:
        assert {tuple(seen) for seen in pool.map(work, range(40))} <= {(1,), (2,)}
    assert work(3) == [2] and work(6) == [1]


@posix
@pytest.mark.parametrize(
    "call",
    [
        "scene.occluded, np.zeros((50_000, 1, 3)), np.ones((100_000, 3))",
        "scene.ambient_occlusion, rng.random((1_000_000, 3)), samples=1 << 20",
        "occlude.Scene, rng.random((1000, 3)), rng.integers(0, 1000, (2_000_000, 3))",
    ],
)
def test_another_thread_runs_during_a_long_call_and_ctrl_c_stops_it(call):
    # No bytecode runs between the call and `extend`, so a call that ran to its end leaves a result.
    result = run_python(f"""
        import functools, os, signal, threading, numpy as np, occlude, support
        signal.signal(signal.SIGINT, signal.default_int_handler)
        scene, rng = occlude.Scene(*support.box()), np.random.default_rng(1)
        call, results = functools.partial({call}), []
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            results.extend(map(type(call).__call__, [call]))
        except KeyboardInterrupt:
            print(len(results), scene.contains([0, 0, 0]))
    """)
    assert result.stdout == "0 True\n", result.stderr


@posix
def test_a_signals_handler_that_uses_the_interrupted_scene_raises():
    result = run_python("""
        import signal, numpy as np, occlude, support
        scene = occlude.Scene(*support.box())
        signal.signal(signal.SIGALRM, lambda *_: scene.update(support.box()[0]))
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        scene.occluded(np.zeros((50_000, 1, 3)), np.ones((100_000, 3)))
    """)
    assert "RuntimeError: a signal's handler" in result.stderr


@posix
def test_a_forked_child_works_if_it_is_the_first_to_call_and_otherwise_raises():
    result = run_python("""
        import os, sys, occlude, support
        def in_child(work):
            if os.fork() == 0:
                try:
                    print(work())
                except RuntimeError as error:
                    print("spawn" in str(error))
                sys.exit()
            assert os.wait()[1] == 0
        in_child(lambda: occlude.Scene(*support.box()).count([0, 0, 0], [0, 0, 1]))
        scene = occlude.Scene(*support.box())
        in_child(lambda: scene.count([0, 0, 0], [0, 0, 1]))
        in_child(lambda: occlude.Scene(*support.box()))
        print(scene.count([0, 0, 0], [0, 0, 1]))
    """)
    assert result.stdout.split() == ["1", "True", "True", "1"], result.stderr


@pytest.mark.parametrize("count", [1, 100_000], ids=["on this thread", "on several"])
def test_a_panic_is_an_ordinary_exception_and_the_scene_still_works(
    cube, monkeypatch, capfd, count
):
    points = np.zeros((count, 3))
    with monkeypatch.context() as patch:
        # The Rust that writes a result asserts that it has room.
        patch.setattr(NUMPY, "allocate", lambda *_: (None, np.empty(0).__dlpack__()))
        with pytest.raises(RuntimeError, match="a fault in occlude; please report it: assertion"):
            cube.contains(points)
    assert cube.contains(points).all()
    assert "panicked" not in capfd.readouterr().err


def test_a_software_driver_warns_once():
    if any(device.kind != "software driver" for device in occlude.devices()):
        pytest.skip("there is a GPU")
    result = run_python("""
        import warnings, occlude, support
        warnings.simplefilter("always")
        occlude.Scene(*support.box()), occlude.Scene(*support.box())
    """)
    assert result.returncode == 0 and result.stderr.count("a software driver") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="the advice differs")
def test_without_a_driver_the_error_says_what_to_install():
    hidden = dict.fromkeys(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"], "absent.json")
    code = "import occlude, support; print(occlude.devices()); occlude.Scene(*support.box())"
    result = run_python(code, CUDA_VISIBLE_DEVICES="", OCCLUDE_DEVICE="", **hidden)
    assert result.stdout == "[]\n"
    assert "RuntimeError" in result.stderr and "mesa-vulkan-drivers" in result.stderr


def test_each_listed_device_can_be_chosen_by_its_id():
    chosen = [occlude.Scene(*box(), device=device.id).device for device in occlude.devices()]
    assert chosen and chosen == [device.id for device in occlude.devices()]
