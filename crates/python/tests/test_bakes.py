"""Ambient occlusion, sun and sky, files, and the command."""

import base64
import datetime
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import occlude
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from support import MAP, box, joined, placed

UP, EAST = [0, 0, 1], [1, 0, 0]


def test_ambient_occlusion_at_points_follows_an_update(kind):
    scene = occlude.Scene(*box())
    points = kind.make([[[0, 0, 1.0], [0, 0, 0.5]]])
    assert kind.read(scene.ambient_occlusion(points, UP)).tolist() == [[1, 0]]
    assert kind.read(scene.ambient_occlusion(points, UP, distance=0.4)).tolist() == [[1, 1]]
    scene.update(kind.make(box(0.5)[0].astype("f4")))
    assert kind.read(scene.ambient_occlusion(points, UP)).tolist() == [[1, 1]]


@pytest.mark.parametrize("instanced", [False, True])
def test_a_wall_takes_half_of_the_sky_and_of_the_day(instanced):
    if instanced:
        scene = occlude.Scene.instanced([box()], 0, placed([MAP]))
    else:
        scene = occlude.Scene(*box(centre=MAP))
    normals = np.array([UP, EAST])
    assert_allclose(scene.sky_view(MAP + normals, normals, up="z"), [1, 0.5], atol=0.01)
    sun = {"up": "z", "at": (0, 0), "date": datetime.date(2027, 3, 21)}
    assert_allclose(scene.sun_hours(MAP + normals, normals, **sun), [12, 6], atol=0.2)
    morning = {"hours": "8:00..11:00", "zone": "UTC", **sun}
    assert_allclose(scene.sun_hours(MAP + normals, normals, **morning), [3, 3], atol=0.01)
    assert_allclose(
        scene.sun_hours(MAP + normals, normals, north=180, **morning), [3, 0], atol=0.01
    )


def test_a_study_is_not_swayed_by_the_vertical_of_the_one_before():
    corners = [[0, 0, 0], [4, 0, 0], [0, 4, 0]]
    ground = occlude.Scene(corners, [[0, 2, 1]])  # It faces down.
    ground.sky_view(up="y", grid=1)
    assert_allclose(ground.sky_view(up="z", grid=1).value, 1)


def test_a_study_without_points_covers_the_mesh_with_cells(cube):
    cells = cube.sky_view(up="y", grid=0.5)
    assert cells.area.sum() == pytest.approx(24) and len(cells.area) == 96
    assert_allclose(cells.value, (1 + cells.normal[:, 1]) / 2, atol=0.01)
    assert_allclose((cells.position * cells.normal).sum(1), 1, atol=1e-4)


def test_the_installed_command_bakes_what_a_loaded_scene_does(tmp_path):
    vertices, faces = joined(box(), box(centre=[2.1, 0.3, 0]))
    lines = [f"v {x} {y} {z}" for x, y, z in vertices] + [f"f {a} {b} {c}" for a, b, c in faces + 1]
    (tmp_path / "two.obj").write_text("\n".join(lines))
    scene = occlude.Scene.load(tmp_path / "two.obj")
    assert_array_equal(scene.vertices, vertices)
    assert_array_equal(scene.faces, faces)

    command = [Path(sys.executable).with_name("occlude"), "bake", "two.obj", "-o", "open.npy"]
    subprocess.run(command, cwd=tmp_path, check=True)
    values = scene.ambient_occlusion()
    assert values.min() < 0.9
    assert_allclose(values, np.load(tmp_path / "open.npy").ravel(), atol=1e-6)
    failed = subprocess.run(command, capture_output=True, text=True)
    assert failed.returncode == 1 and "cannot read two.obj" in failed.stderr


def test_a_gltf_file_keeps_its_cutouts_and_can_keep_its_instances(tmp_path):
    data = base64.b64encode(np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], "f4").tobytes()).decode()
    primitive = {"attributes": {"POSITION": 0}}
    model = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1, 2]}],
        "nodes": [{"mesh": mesh, "translation": [0, 0, z]} for mesh, z in [(0, 3), (0, 2), (1, 1)]],
        "meshes": [{"primitives": [primitive]}, {"primitives": [primitive | {"material": 0}]}],
        "materials": [{"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorFactor": [0] * 4}}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"byteLength": 36, "uri": f"data:application/octet-stream;base64,{data}"}],
    }
    path, ray = tmp_path / "panes.gltf", ([0.2, 0.2, 0], UP)
    path.write_text(json.dumps(model))
    assert occlude.Scene.load(path, opaque=True).closest(*ray)[:3] == (1, 2, 0)
    flat = occlude.Scene.load(path)
    assert flat.closest(*ray)[:3] == (2, 1, 0)
    flat.update(flat.vertices + UP)
    assert flat.closest(*ray)[:3] == (3, 1, 0)
    kept = occlude.Scene.load(path, instanced=True)
    assert kept.closest(*ray)[:3] == (2, 0, 1)
    assert kept.transforms[:, 2, 3].tolist() == [3, 2, 1]
