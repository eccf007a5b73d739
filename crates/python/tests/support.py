"""Meshes, a reference tracer, and each library's arrays."""

import base64
import json
import os
import struct
import subprocess
import sys
import textwrap
import zlib
from typing import NamedTuple

import numpy as np
import occlude
import pytest

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

MAP = np.array([412_345.678, 5_712_345.678, 12.3])


def box(half=1.0, centre=0.0):
    """Wound outwards."""
    corners = np.array([[x, y, z] for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])
    quads = np.array(
        [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]
    )
    return corners * half + centre, np.concatenate([quads[:, :3], quads[:, [0, 2, 3]]])


def joined(*meshes):
    firsts = np.cumsum([0] + [len(vertices) for vertices, _ in meshes])
    faces = [faces + first for (_, faces), first in zip(meshes, firsts, strict=False)]
    return np.concatenate([vertices for vertices, _ in meshes]), np.concatenate(faces)


def soup(rng, count=40, size=0.5):
    vertices = rng.uniform(-1, 1, (count, 1, 3)) + rng.uniform(-size, size, (count, 3, 3))
    return vertices.reshape(-1, 3).astype("f4"), np.arange(3 * count).reshape(-1, 3)


def placed(translations, scale=1.0):
    transforms = np.tile(np.eye(4), (len(translations), 1, 1))
    transforms[:, :3, :3] *= scale
    transforms[:, :3, 3] = translations
    return transforms


def fence(folder):
    """A glTF file in the plane z = 0. Its first triangle is clear beyond x = 0.5, and its second,
    from x = 2, all over."""

    def chunk(name, data):
        return (
            struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))
        )

    def embedded(data):
        return "data:application/octet-stream;base64," + base64.b64encode(data).decode()

    size = chunk(b"IHDR", struct.pack(">IIBBBBB", 2, 1, 8, 4, 0, 0, 0))
    texels = chunk(b"IDAT", zlib.compress(bytes([0, 9, 255, 9, 0])))
    (folder / "mask.png").write_bytes(b"\x89PNG\r\n\x1a\n" + size + texels + chunk(b"IEND", b""))
    first = np.array([[0, 0, 0], [1, 0, 0], [0, 9, 0]])
    positions = np.concatenate([first, first + [2, 0, 0]])
    colours = np.repeat([[1, 1, 1, 1], [1, 1, 1, 0]], 3, 0)
    parts = [it.astype("f4").tobytes() for it in (positions, positions[:, :2] % 2, colours)]
    model = {
        "asset": {"version": "2.0"},
        "buffers": [{"uri": embedded(it), "byteLength": len(it)} for it in parts],
        "bufferViews": [{"buffer": at, "byteLength": len(it)} for at, it in enumerate(parts)],
        "accessors": [
            {"bufferView": at, "componentType": 5126, "count": 6, "type": f"VEC{width}"}
            for at, width in enumerate([3, 2, 4])
        ],
        "images": [{"uri": "mask.png"}],
        "textures": [{"source": 0}],
        "materials": [
            {"alphaMode": "MASK", "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}
        ],
        "meshes": [
            {
                "primitives": [
                    {"attributes": {"POSITION": 0, "TEXCOORD_0": 1, "COLOR_0": 2}, "material": 0}
                ]
            }
        ],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    }
    (folder / "fence.gltf").write_text(json.dumps(model))
    return folder / "fence.gltf"


def distances(vertices, faces, origins, directions):
    """The t at which each ray meets each triangle, or inf, by solving for it in float64."""
    a, b, c = np.moveaxis(np.asarray(vertices, "f8")[faces], 1, 0)
    columns = np.broadcast_arrays(b - a, c - a, -directions[..., None, :])
    solved = np.linalg.solve(np.stack(columns, -1), (origins[..., None, :] - a)[..., None])
    u, v, t = np.moveaxis(solved[..., 0], -1, 0)
    return np.where((u >= 0) & (v >= 0) & (u + v <= 1) & (t > 0), t, np.inf)


def run_python(code, **environment):
    command = [sys.executable, "-c", textwrap.dedent(code)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | environment
    return subprocess.run(command, capture_output=True, text=True, env=environment, timeout=120)


def on_cuda():
    if not occlude.Scene(*box()).device.startswith("cuda"):
        pytest.skip("the device is not CUDA's")


class Kind(NamedTuple):
    """`make` takes a numpy array. `read` gives one, and checks that it was given this kind."""

    make: object
    read: object
    has_float64: bool = True


def checked(is_own, to_numpy):
    def read(array):
        assert is_own(array), f"got {type(array)}"
        return to_numpy(array)

    return read


def numpy_kind():
    return Kind(np.array, checked(lambda it: isinstance(it, np.ndarray | np.generic), np.asarray))


def torch_kind(device):
    torch = pytest.importorskip("torch")
    if device == "cuda":
        on_cuda()
    read = checked(lambda it: it.device.type == device, lambda it: it.cpu().numpy())
    return Kind(lambda array: torch.from_numpy(np.array(array)).to(device), read)


def cupy_kind():
    on_cuda()
    cupy = pytest.importorskip("cupy")
    return Kind(cupy.asarray, checked(lambda it: isinstance(it, cupy.ndarray), cupy.asnumpy))


def jax_kind():
    jax = pytest.importorskip("jax")
    read = checked(lambda it: it.devices() == {jax.devices()[0]}, np.asarray)
    return Kind(lambda array: jax.device_put(np.array(array)), read, has_float64=False)


KINDS = {
    "numpy": numpy_kind,
    "torch-cpu": lambda: torch_kind("cpu"),
    "torch-cuda": lambda: torch_kind("cuda"),
    "cupy": cupy_kind,
    "jax": jax_kind,
}
