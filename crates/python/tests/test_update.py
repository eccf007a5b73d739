"""Scenes that move."""

import numpy as np
import occlude
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import MAP, box, distances, fence, joined, placed, soup


def test_queries_follow_the_vertices_however_they_move(kind, rng):
    vertices, faces = soup(rng, 200, 0.2)
    scene = occlude.Scene(kind.make(vertices), faces)
    origins, directions = rng.uniform(-1, 1, (2, 300, 3)).astype("f4")
    shuffled = rng.permutation(vertices.reshape(-1, 9)).reshape(-1, 3)
    for moved in (vertices + 0.1, vertices * 1.2, shuffled, shuffled - 0.1):
        scene.update(kind.make(moved))
        wanted = distances(moved, faces, origins, directions).min(1)
        assert_allclose(kind.read(scene.closest(kind.make(origins), directions).t), wanted, 1e-3)
        assert_allclose(scene.closest(origins, directions).t, wanted, 1e-3)
        assert_array_equal(scene.vertices, moved, strict=True)


@pytest.mark.parametrize("rows", [3, 4])
def test_queries_follow_the_instances_and_their_meshes(kind, rows):
    def heights():
        origins = kind.make([[0.1, 0.2, 50], [5.1, 0.2, 50]])
        return (50 - kind.read(scene.closest(origins, [0, 0, -1]).t)).round(3).tolist()

    def at(*heights):
        transforms = placed([[0, 0, heights[0]], [5, 0, heights[1]]])
        return kind.make(transforms.astype("f4"))[:, :rows]

    scene = occlude.Scene.instanced([box(), box()], [0, 1], at(0, 0))
    for step in range(3):
        scene.update(transforms=at(step, -step))
        assert heights() == [1 + step, 1 - step]
    scene.update(kind.make(box(2.0)[0].astype("f4")), mesh=1)
    assert heights() == [3, 0]
    scene.update(transforms=at(7, 8))
    scene.update(kind.make(box(0.5)[0]), at(10, 20))
    assert heights() == [10.5, 22]
    assert_array_equal(scene.transforms, kind.read(at(10, 20))[:, :3], strict=True)
    assert_array_equal(scene.meshes[0][0], box(0.5)[0])
    assert scene.mesh_ids.tolist() == [0, 1]


@pytest.mark.parametrize("instanced", [False, True])
def test_map_coordinates_keep_their_precision_after_an_update(kind, instanced):
    if not kind.has_float64:
        pytest.skip("JAX rounds to float32 by default")
    if instanced:
        scene = occlude.Scene.instanced([box(0.5)], 0, placed([[0, 0, 0], [3, 0, 0]]))
    else:
        scene = occlude.Scene(*joined(box(0.5), box(0.5, 3)))
    beside = np.array([3.0, 0, 0])
    for places in ([MAP, MAP + beside], [-MAP, beside - MAP], [MAP, -MAP], [beside, -beside]):
        if instanced:
            scene.update(transforms=kind.make(placed(places)))
        else:
            scene.update(kind.make(joined(*(box(0.5, place) for place in places))[0]))
        assert scene.contains(places).all()
        origins = kind.make(np.array(places) + [0, 0.501, 0])
        assert_allclose(kind.read(scene.closest(origins, [0, -1, 0]).t), 0.001, atol=1e-6)
        assert kind.read(scene.contains(kind.make(np.array(places) + [0, 0.499, 0]))).all()


@pytest.mark.parametrize(
    "steps", [["map"], ["zero", "map"], ["map", "map", "map"], ["map", "zero"]]
)
def test_float32_transforms_on_a_map_keep_their_meshes_precise(kind, steps):
    scene = occlude.Scene.instanced([box(0.1)], 0, placed([[0, 0, 0]]))
    for shift, step in enumerate(steps):
        place = np.array([400_000, 5_000_000, 0]) * (step == "map") + shift
        scene.update(transforms=kind.make(placed([place]).astype("f4")))
    above = place + [0, 1, 0]
    assert kind.read(scene.closest(kind.make(above), [0, -1, 0]).t) == pytest.approx(0.9)
    assert scene.closest(above, [0, -1, 0]).t == pytest.approx(0.9)
    assert_array_equal(scene.transforms[0, :, 3], place)


def test_float32_instances_that_are_hidden_far_away_leave_the_others_precise(kind):
    transforms = kind.make(placed([[0.3, 0.3, 0.3]] + [[0, -1e6, 0]] * 9).astype("f4"))
    scene = occlude.Scene.instanced([(box(0.1)[0].astype("f4"), box()[1])], 0, transforms)
    for _ in range(2):
        assert scene.closest([0.3, 1, 0.3], [0, -1, 0]).t == pytest.approx(0.6)
        scene.update(transforms=transforms)


def test_float64_meshes_far_apart_stay_precise_under_float32_transforms(kind):
    still = kind.make(placed([[0, 0, 0]] * 2).astype("f4"))
    scene = occlude.Scene.instanced([box(0.5, MAP), box(0.5, -MAP)], [0, 1], still)
    for _ in range(3):
        hits = scene.closest(np.array([MAP, -MAP]) + [0, 0.501, 0], [0, -1, 0])
        assert_allclose(hits.t, 0.001, atol=1e-6)
        scene.update(transforms=still)


@pytest.mark.parametrize("far_boxes", [1, 9])
def test_a_mesh_among_instances_stays_precise_in_each_of_its_far_parts(kind, far_boxes):
    if not kind.has_float64:
        pytest.skip("JAX rounds to float32 by default")
    vertices, faces = joined(
        box(0.1, 0.3), *(box(0.5, MAP + [2 * k, 0, 0]) for k in range(far_boxes))
    )
    shifts = np.array([[0, 0, 0], [0, 0, 50.1]])
    transforms = kind.make(placed(shifts))
    scene = occlude.Scene.instanced([(kind.make(vertices), faces)], 0, transforms)
    origins = np.array([[0.3, 0.401, 0.3], MAP + [0, 0.501, 0]]) + shifts[:, None]
    for change in ({"transforms": transforms}, {"vertices": kind.make(vertices)}, None):
        hits = scene.closest(kind.make(origins), [0, -1, 0])
        assert_allclose(kind.read(hits.t), 0.001, atol=2e-5)
        if change:
            scene.update(**change)


@pytest.mark.parametrize("neighbour", ["far part", "mesh", "main cluster"])
def test_a_far_part_of_a_mesh_is_precise_from_the_origin_of_its_neighbour(neighbour):
    def beside_a_map(centre):
        return joined(box(0.1, centre), *(box(0.5, MAP + [2 * k, 0, 0]) for k in range(9)))

    above = beside_a_map([0.3, 1.3, 0.3]) if neighbour == "far part" else box(0.1, [0.3, 1.3, 0.3])
    copies = 4 if neighbour == "main cluster" else 1
    transforms = placed([[0, 0, 0]] + [[0, 0, k] for k in range(copies)])
    scene = occlude.Scene.instanced([beside_a_map(0.3), above], [0] + [1] * copies, transforms)
    for _ in range(2):
        hits = scene.closest([[0.3, 1.1, 0.3], MAP + [0, 1.2, 0]], [0, -1, 0])
        assert_allclose(hits.t, 0.7, atol=1e-5)
        scene.update(transforms=transforms)


def test_a_mesh_on_a_map_deforms_among_instances_and_keeps_its_precision(kind):
    if not kind.has_float64:
        pytest.skip("JAX rounds to float32 by default")
    meshes = [box(), tuple(map(kind.make, box(0.5, MAP)))]
    scene = occlude.Scene.instanced(meshes, [1, 0], kind.make(placed([[0, 0, 0], MAP + 9])))
    for half in (0.5, 0.25, 0.3):
        scene.update(kind.make(box(half, MAP)[0]), mesh=1)
        hits = scene.closest(kind.make(MAP + [[0, half + 0.001, 0], [9, 10.002, 9]]), [0, -1, 0])
        assert_allclose(kind.read(hits.t), [0.001, 0.002], atol=2e-6)
        assert scene.contains(MAP + [[0, half + gap, 0] for gap in (-1e-3, 1e-3)]).tolist() == [
            1,
            0,
        ]
    assert_array_equal(scene.meshes[1][0], box(0.3, MAP)[0])
    assert_array_equal(scene.meshes[1][1], box()[1])


@pytest.mark.parametrize("instanced", [False, True])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_cutouts_stay_as_a_mesh_moves(kind, tmp_path, instanced, dtype):
    scene = occlude.Scene.load(fence(tmp_path), instanced=instanced)
    vertices = scene.meshes[0][0] if instanced else scene.vertices
    origins = kind.make([[x, 0.4, 9] for x in (0.25, 0.75, 2.25)])
    for height in (1, 2):
        scene.update(kind.make((vertices + [0, 0, height]).astype(dtype)))
        assert_allclose(
            kind.read(scene.closest(origins, [0, 0, -1]).t), [9 - height, *[np.inf] * 2]
        )


def test_a_translation_in_the_last_row_is_refused_at_first_and_in_any_update(kind):
    matrices = placed([[1, 2, 3]]).astype("f4")
    with pytest.raises(ValueError, match=r"last row of transforms\[0\]"):
        occlude.Scene.instanced([(kind.make(box()[0]), box()[1])], 0, matrices.transpose(0, 2, 1))
    scene = occlude.Scene.instanced([box()], 0, matrices)
    for _ in range(2):
        with pytest.raises(ValueError, match="transform 0 .* last column"):
            scene.update(transforms=kind.make(matrices.transpose(0, 2, 1)))
            scene.contains([1, 2, 3])
        scene.update(transforms=kind.make(matrices))
        assert scene.contains([1, 2, 3])


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("unused", [np.nan, 1e30])
def test_a_vertex_that_no_face_uses_need_not_be_finite_or_in_range(kind, dtype, unused):
    vertices = np.concatenate([box()[0], [[unused] * 3]]).astype(dtype)
    scene = occlude.Scene(kind.make(vertices), box()[1])
    assert not scene.contains([0, 0, 1.5])
    scene.update(kind.make(vertices * 2))
    assert scene.contains([0, 0, 1.5]) and scene.ambient_occlusion()[0] == 1


def test_a_failed_update_changes_nothing():
    vertices, faces = box()
    mesh = occlude.Scene(vertices, faces)
    field = occlude.Scene.instanced([box()], 0, placed([[0, 0, 0]]))
    for _ in range(2):
        for dtype in ("f4", "f8"):
            with pytest.raises(ValueError, match=r"vertex 0 .* not finite"):
                mesh.update((vertices * [1, np.nan, 1]).astype(dtype))
            with pytest.raises(ValueError, match=r"mesh 0: vertex 0 .* not finite"):
                field.update((vertices * [2, np.nan, 1]).astype(dtype), placed([[1, 0, 0]]))
            with pytest.raises(ValueError, match="transform 0"):
                field.update(transforms=placed([[0, np.inf, 0]]).astype(dtype))
        assert [scene.closest([0, 0, 0], [1, 0, 0]).t for scene in (mesh, field)] == [1, 1]
        mesh.update(vertices)
        field.update(transforms=placed([[0, 0, 0]]))


def test_a_scene_keeps_no_reference_to_the_callers_arrays(kind):
    vertices = kind.make(box()[0].astype("f4"))
    scene = occlude.Scene(vertices, box()[1])
    scene.update(vertices)
    vertices *= 3
    assert_array_equal(scene.vertices, box()[0])
