"""Arrays as people have them."""

import ctypes

import numpy as np
import occlude
import pytest
from numpy.testing import assert_array_equal
from support import box, placed


def reaches_the_cube(origins, directions, tmax):
    """From inside."""
    return ((np.sign(directions) - origins) / directions).min(-1) < tmax


@pytest.mark.parametrize(
    "shapes",
    [
        [(), (), ()],
        [(7,), (), ()],
        [(), (), (5,)],
        [(0,), (1,), ()],
        [(4, 0, 1), (3,), ()],
        [(5, 1), (9,), (5, 9)],
        [(2, 3, 4, 5), (2, 3, 4, 5), (5,)],
        [(3, 1, 5), (4, 1), (3, 1, 1)],
        [(2, 1, 3, 1, 2), (3, 1, 3, 1), ()],
        [(300, 1), (1000,), ()],
    ],
    ids=str,
)
def test_arguments_broadcast_and_results_keep_the_leading_shape(kind, cube, rng, shapes):
    origins = rng.integers(-7, 8, (*shapes[0], 3)) / 8
    directions = rng.choice([-2, -1, -0.5, 0.5, 1, 2], (*shapes[1], 3))
    tmax = rng.integers(0, 16, shapes[2]) / 16 + 0.01
    wanted = reaches_the_cube(origins, directions, tmax)
    rays = kind.make(origins), kind.make(directions), 0, kind.make(tmax)
    assert_array_equal(kind.read(cube.occluded(*rays)), wanted, strict=True)
    hits = cube.closest(*rays)
    assert_array_equal(kind.read(hits.triangle) >= 0, wanted, strict=True)
    assert (hits.uv.shape, hits.normal.shape) == ((*wanted.shape, 2), (*wanted.shape, 3))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_slices_and_transposes_are_read_as_they_lie(kind, cube, rng, dtype):
    table = rng.uniform(0.1, 0.9, (7, 90)).astype(dtype)

    def rays(table):
        return table[:3].T[1::2], table.T[:45, 3:6], table[6, ::2]

    origins, directions, tmax = rays(kind.make(table))
    wanted = reaches_the_cube(*rays(table.astype("f8")))
    found = cube.occluded(origins, directions, tmax=tmax)
    assert 0 < wanted.sum() < 45
    assert_array_equal(kind.read(found), wanted)


def test_odd_numpy_arrays_and_other_producers_give_the_same_answers(cube, rng):
    class Foreign:
        def __dlpack__(self, **options):
            return points.__dlpack__(**options)

        def __dlpack_device__(self):
            return points.__dlpack_device__()

    points = rng.uniform(-1.5, 1.5, (50, 3))
    records = np.zeros(50, [("label", "u1"), ("position", "f8", 3)])
    records["position"] = points
    forms = [
        points.tolist(),
        points[::-1, ::-1].copy()[::-1, ::-1],
        np.broadcast_to(points, (50, 3)),
        points.astype(">f8"),
        points.astype(np.longdouble),
        records["position"],
        Foreign(),
    ]
    for form in forms:
        assert_array_equal(cube.contains(form), abs(points).max(1) < 1, strict=True)


@pytest.mark.parametrize("device_type", [3, 13], ids=["pinned", "managed"])
def test_a_numpy_array_over_cudas_memory_is_read_on_the_host(cube, device_type):
    pytest.importorskip("numpy", "2.1")
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    pointer_of = signature(("PyCapsule_GetPointer", ctypes.pythonapi))
    device_offset = 40  # In a DLManagedTensorVersioned.

    class Relabelled:
        def __dlpack__(self, **options):
            capsule = np.array([[0.0, 0, 0], [0, 0, 2]]).__dlpack__(**options)
            tensor = pointer_of(capsule, b"dltensor_versioned")
            ctypes.c_int32.from_address(tensor + device_offset).value = device_type
            return capsule

    points = np.from_dlpack(Relabelled())
    assert points.__dlpack_device__()[0] == device_type
    assert cube.contains(points).tolist() == [True, False]


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_any_integer_type_serves_for_faces_and_for_points(kind, dtype):
    vertices, faces = box(1.5)
    columns = kind.make(faces.T.astype(dtype))
    scene = occlude.Scene(kind.make(vertices.T.astype("f4")).T, columns.T)
    assert_array_equal(scene.faces, faces)
    assert_array_equal(scene.vertices, vertices)
    points = kind.make(np.array([[1, 0, 1], [2, 0, 0]], dtype))
    assert kind.read(scene.contains(points)).tolist() == [True, False]


def test_packed_float32_rays_with_one_range_give_the_same_answers(kind, cube, rng):
    origins, directions = (rng.integers(1, 8, (2, 20_001, 3)) / 8).astype("f4")
    rays = kind.make(origins), kind.make(directions)
    wanted = reaches_the_cube(origins, directions, 0.77) & ~reaches_the_cube(
        origins, directions, 0.31
    )
    assert_array_equal(kind.read(cube.occluded(*rays, 0.31, 0.77)), wanted)


def test_host_arrays_mix_with_any_kind(kind, cube, rng):
    origins, directions = rng.uniform(-0.9, 0.9, (2, 33, 3))
    wanted = reaches_the_cube(origins, directions[::-1], 0.7)
    found = cube.occluded(kind.make(origins), directions[::-1], tmax=np.float32(0.7))
    assert_array_equal(kind.read(found), wanted)


@pytest.mark.parametrize("index", [8, -1, 2**32, 2**32 + 1, -(2**32) + 1])
def test_an_index_out_of_range_is_named_and_never_wraps(kind, index):
    if abs(index) > 8 and not kind.has_float64:
        pytest.skip("JAX has no 64-bit integers by default")
    vertices, faces = box()
    faces[5, 1] = index
    with pytest.raises(ValueError, match=r"triangle 5\b|faces\[5\]"):
        occlude.Scene(kind.make(vertices.astype("f4")), kind.make(faces))
    for given in (faces, kind.make(faces)):
        with pytest.raises(ValueError, match=r"mesh.*1.*(triangle 5\b|faces\[5\])"):
            occlude.Scene.instanced([box(), (kind.make(vertices), given)], 0, placed([[0, 0, 0]]))


V, F = box()
POINTS = np.zeros((4, 3))
ENDLESS = np.broadcast_to(np.eye(4), (2**52, 4, 4))


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda s: s.occluded(POINTS.T, [0, 0, 1]), ValueError, r"origins .*\.\.\., 3.*\(3, 4\)"),
        (lambda s: s.occluded(POINTS, 1), ValueError, r"directions must .* not \(\)"),
        (lambda s: s.count(POINTS, POINTS, tmax=[1, 2]), ValueError, r"\(4, 3\), tmax \(2,\)"),
        (lambda s: s.visible(POINTS, [[0, 0, 1], [2]]), ValueError, "^b: "),
        (lambda s: s.contains(POINTS, mask=1 << 32), ValueError, "more than 32 bits"),
        (lambda s: s.contains(None), TypeError, "points: expected real numbers"),
        (lambda s: s.contains(POINTS + 1j), TypeError, "points must be real numbers"),
        (lambda s: s.update(V[:7]), ValueError, r"vertices .*\(8, 3\), not \(7, 3\)"),
        (lambda s: s.update(V, mesh=1), ValueError, "no mesh 1"),
        (lambda s: s.update(transforms=placed([0])), ValueError, "no instances"),
        (lambda s: s.update(), ValueError, "needs vertices or transforms"),
        (lambda s: s.transforms, AttributeError, "vertices and faces"),
        (lambda _: occlude.Scene(V, F.reshape(-1, 4)), ValueError, r"faces .*\(9, 4\)"),
        (lambda _: occlude.Scene(V, F * 1.0), TypeError, "faces must be integers"),
        (lambda _: occlude.Scene(V * [1, np.inf, 1], F), ValueError, "vertex 0 .* not finite"),
        (lambda _: occlude.Scene(V, F, device="abacus"), ValueError, "abacus"),
        (lambda _: occlude.Scene.instanced([(V, F)], 0, ENDLESS), MemoryError, "allocation"),
        (lambda _: occlude.Scene.load("absent.obj"), FileNotFoundError, "absent.obj"),
    ],
)
def test_a_wrong_argument_is_named(cube, call, error, text):
    with pytest.raises(error, match=text):
        call(cube)


@pytest.mark.parametrize(
    ("change", "text"),
    [
        ({"meshes": [V, F]}, r"meshes\[0\] must be a pair"),
        ({"meshes": [(V, F), (V, F + 1)]}, r"meshes\[1\]: triangle 1 uses vertex 8"),
        ({"mesh_ids": [0, 1]}, "instance 1 .* mesh 1"),
        ({"mesh_ids": [0]}, r"mesh_ids must have the shape \(2,\)"),
        ({"masks": [1, 2**32]}, r"masks\[1\] holds 4294967296"),
        ({"transforms": np.eye(4)}, r"\(N, 3, 4\) or \(N, 4, 4\), not \(4, 4\)"),
        (
            {"transforms": placed([[0, 0, 0], [1, 2, 3]]).transpose(0, 2, 1)},
            r"row of transforms\[1",
        ),
    ],
)
def test_a_wrong_instance_is_named(change, text):
    arguments = {"meshes": [(V, F)], "mesh_ids": 0, "transforms": placed([[0, 0, 0], [1, 2, 3]])}
    with pytest.raises(ValueError, match=text):
        occlude.Scene.instanced(**arguments | change)
