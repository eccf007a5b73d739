"""What each query answers."""

import numpy as np
import occlude
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import MAP, box, distances, joined, placed, soup


def test_the_ray_queries_agree_with_a_reference(kind, rng):
    vertices, faces = soup(rng)
    scene = occlude.Scene(kind.make(vertices), kind.make(faces))
    origins, directions = rng.uniform(-1, 1, (2, 1001, 3)).astype("f4")
    tmax = rng.uniform(0.5, 3, 1001).astype("f4")
    t = distances(vertices, faces, origins, directions)
    t[(t <= 0.1) | (t >= tmax[:, None])] = np.inf
    rays, hit = (kind.make(origins), kind.make(directions), 0.1, kind.make(tmax)), t.min(1) < np.inf

    assert 0.2 < hit.mean() < 0.8
    assert_array_equal(kind.read(scene.occluded(*rays)), hit, strict=True)
    assert_array_equal(kind.read(scene.count(*rays)), np.isfinite(t).sum(1))
    hits = occlude.Hits(*map(kind.read, scene.closest(*rays)))
    assert [part.dtype.str[1:] for part in hits] == ["f4", "i4", "i4", "f4", "f4"]
    assert_allclose(hits.t, t.min(1), atol=1e-4)
    assert_array_equal(hits.triangle, np.where(hit, t.argmin(1), -1))
    assert_array_equal(hits.instance, np.where(hit, 0, -1))
    a, b, c = np.moveaxis(vertices[faces[hits.triangle[hit]]], 1, 0)
    point = a + hits.uv[hit, :1] * (b - a) + hits.uv[hit, 1:] * (c - a)
    assert_allclose(point, origins[hit] + hits.t[hit, None] * directions[hit], atol=1e-5)
    normal = np.cross(b - a, c - a)
    assert_allclose(hits.normal[hit], normal / np.linalg.norm(normal, axis=1)[:, None], atol=1e-5)
    assert not hits.normal[~hit].any() and not hits.uv[~hit].any()


def test_a_camera_sees_the_points_on_the_sides_that_face_it(kind, cube):
    centres = np.concatenate([np.eye(3), -np.eye(3)])
    cameras = np.array([[5, 0.1, 0.2], [-4, -4, 0.3], [0, 0, 0]])
    seen = cube.visible(kind.make(cameras[:, None]), kind.make(centres))
    assert_array_equal(kind.read(seen), [[1, 0, 0, 0, 0, 0], [0, 0, 0, 1, 1, 0], [1] * 6])


@pytest.mark.parametrize("copies", [1, 2])
def test_contains_is_right_before_and_after_an_update_even_with_twin_faces(kind, rng, copies):
    vertices, faces = box()
    faces = np.concatenate([faces, faces[:, ::-1]][:copies])
    scene = occlude.Scene(kind.make(vertices.astype("f4")), faces, distinct_faces=copies == 1)
    points = rng.uniform(-2, 2, (500, 3))
    assert_array_equal(kind.read(scene.contains(kind.make(points))), abs(points).max(1) < 1)
    for half in (1.5, 0.7):
        scene.update(kind.make((vertices * half).astype("f4")))
        assert_array_equal(kind.read(scene.contains(kind.make(points))), abs(points).max(1) < half)


def test_instances_have_numbers_masks_and_outward_normals(kind):
    transforms = placed([[0, 0, 3], [0, 0, 7], [0, 0, 12]])
    transforms[1, 2, 2] = -2
    meshes = [tuple(map(kind.make, mesh)) for mesh in (box(), box(0.5))]
    scene = occlude.Scene.instanced(meshes, [0, 1, 0], kind.make(transforms), masks=[1, 2, 4])
    ray = kind.make([0.1, 0.2, 0.0]), [0, 0, 1]
    for mask, t, instance, count in [(occlude.ALL, 2, 0, 6), (~1, 6, 1, 4), (4, 11, 2, 2)]:
        hits = occlude.Hits(*map(kind.read, scene.closest(*ray, mask=mask)))
        assert (hits.t, hits.instance) == (pytest.approx(t), instance)
        assert_allclose(hits.normal, [0, 0, -1], atol=1e-6)
        assert kind.read(scene.count(*ray, mask=mask)) == count
    assert not kind.read(scene.occluded(*ray, mask=8))
    centre = kind.make([0.0, 0.1, 7.0])
    assert [kind.read(scene.contains(centre, mask)) for mask in (2, 5)] == [True, False]
    assert [kind.read(scene.visible(centre, [0, 0, 9], mask)) for mask in (2, 5)] == [False, True]


@pytest.mark.parametrize("places", [[MAP], [MAP, -MAP]], ids=["one cluster", "two far apart"])
def test_map_coordinates_keep_their_precision(kind, places):
    if not kind.has_float64:
        pytest.skip("JAX rounds to float32 by default")
    scene = occlude.Scene(*map(kind.make, joined(*(box(0.5, place) for place in places))))
    gaps = np.array([0.001, 0.002, 0.003])
    origins = np.array(places)[:, None] + np.outer(0.5 + gaps, [0, 1, 0])
    hits = scene.closest(kind.make(origins), [0, -1, 0])
    assert_allclose(kind.read(hits.t), [gaps] * len(places), atol=1e-6)
    assert not kind.read(scene.contains(kind.make(origins))).any()
    assert kind.read(scene.contains(kind.make(origins - [0, 0.004, 0]))).all()
    assert kind.read(scene.visible(kind.make(origins[0]), (MAP + [0, 0.5, 0]).tolist())).all()


def test_odd_rays_and_empty_scenes_block_nothing(kind, cube):
    directions = kind.make([[0, 0, 0], [np.nan, 0, 1], [np.inf, 0, 0], [0, 0, 1]])
    assert kind.read(cube.occluded([0, 0, 0], directions)).tolist() == [False, False, False, True]
    empty = occlude.Scene(kind.make(np.zeros((0, 3), "f4")), kind.make(np.zeros((0, 3))))
    assert not kind.read(empty.occluded([0, 0, 0], directions)).any()
    nobody = occlude.Scene.instanced([box()], [], np.zeros((0, 4, 4)))
    assert not kind.read(nobody.occluded([0, 0, 0], directions)).any()
