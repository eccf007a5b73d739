"""What differs between array libraries: devices, streams, allocation and export by DLPack.

No library but numpy is imported unless one of its arrays turns up. Results are allocated by the
caller's library, so they come from its memory pool and follow its rules for streams.
"""

import functools
import math
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ._core import wait_for_default_stream
from ._records import Array

Shape = tuple[int, ...]

# DLPack's numbers.
CPU, CUDA = 1, 2
DEFAULT_STREAM = 1


class Library:
    """One library's arrays on one device."""

    cuda: int | None = None
    """The ordinal of the CUDA device that holds the arrays, if one does."""
    frees_in_stream_order = True
    """Whether an array may be dropped while work on `stream()` still uses it."""
    splits = False
    """Whether it has `split_hits`."""

    def export(self, array: Array, dtype: str | None = None, shape: Shape | None = None) -> object:
        """A DLPack capsule, if need be of a copy that is converted, or broadcast and packed.

        Anything that this library and device do not hold is exported from the host.
        """
        holder = holder_of(array)
        if holder is not self or self.cuda is None:
            return _export_numpy(holder.to_numpy(array), dtype, shape)
        if dtype is not None or shape is not None:
            array = self.convert(array, dtype, shape)
        return self.capsule(array)

    def allocate(self, shape: Shape, dtype: str) -> tuple[Array, object]:
        """Room for a result, and its capsule."""
        # Kernels write four booleans at a time, and a library may share its arrays without axes.
        if not shape or (dtype == "bool" and math.prod(shape) % 4):
            shape = (math.prod(shape) // 4 * 4 + 4,)
        array = self.empty(shape, dtype)
        return array, self.capsule(array)

    def finish(self, array: Array, shape: Shape) -> Array:
        """The result, from what `allocate` gave, once the work that writes it has been started."""
        return array if array.shape == shape else array[: math.prod(shape)].reshape(shape)

    def split_hits(self, array: Array, shape: Shape) -> tuple[Array, ...]:
        """The parts of `Hits`, as views of a float32 array that holds them in a row."""
        raise NotImplementedError

    def stream(self) -> int:
        return DEFAULT_STREAM

    def capsule(self, array: Array) -> object:
        raise NotImplementedError

    def empty(self, shape: Shape, dtype: str) -> Array:
        raise NotImplementedError

    def convert(self, array: Array, dtype: str | None, shape: Shape | None) -> Array:
        array = array if shape is None else np.broadcast_to(array, shape)
        return array.astype(dtype or array.dtype, order="C")

    def to_numpy(self, array: Array) -> Array:
        raise NotImplementedError

    def from_numpy(self, array: Array) -> Array:
        raise NotImplementedError


class NumPy(Library):
    """It also holds lists, numbers, and whatever else lies on the host."""

    def allocate(self, shape: Shape, dtype: str) -> tuple[Array, object]:
        array = np.empty(shape, dtype)
        return array, array.__dlpack__()

    def capsule(self, array: Array) -> object:
        return array.__dlpack__()

    def to_numpy(self, array: Array) -> Array:
        if isinstance(array, np.ndarray) or not hasattr(array, "__dlpack_device__"):
            return np.asarray(array)
        if array.__dlpack_device__()[0] != CPU:
            raise TypeError(f"a {type(array).__name__} on a GPU must be of torch, CuPy or JAX")
        return np.from_dlpack(array)

    def from_numpy(self, array: Array) -> Array:
        return array if array.shape else array[()]


NUMPY: Library = NumPy()


class Torch(Library):
    splits = True

    def __init__(self, device: Any) -> None:
        import torch

        self.torch, self.device = torch, device
        self.cuda = device.index if device.type == "cuda" and torch.version.cuda else None
        self.to_dlpack = torch.utils.dlpack.to_dlpack
        self.new_empty = functools.cache(
            lambda dtype: torch.empty(0, dtype=getattr(torch, dtype), device=device).new_empty
        )

    def stream(self) -> int:
        # The public `current_stream` takes a quarter of a small query's time.
        handle: int = self.torch._C._cuda_getCurrentRawStream(self.cuda)
        return handle

    def capsule(self, array: Array) -> object:
        # On the current stream, the ordering that `__dlpack__` adds is not needed.
        return self.to_dlpack(array)

    def empty(self, shape: Shape, dtype: str) -> Array:
        # This form takes half the time of `torch.empty`.
        return self.new_empty(dtype)(*shape)

    def split_hits(self, array: Array, shape: Shape) -> tuple[Array, ...]:
        # Autograd takes the parts of this split for separate tensors, so each can be written alone.
        n, int32 = math.prod(shape), self.torch.int32
        t, triangle, instance, uv, normal = array.unsafe_split_with_sizes((n, n, n, 2 * n, 3 * n))
        if len(shape) != 1:
            t, triangle, instance = t.view(shape), triangle.view(shape), instance.view(shape)
        return (
            t,
            triangle.view(int32),
            instance.view(int32),
            uv.view(*shape, 2),
            normal.view(*shape, 3),
        )

    def convert(self, array: Array, dtype: str | None, shape: Shape | None) -> Array:
        array = array.detach().to(getattr(self.torch, dtype) if dtype else array.dtype)
        return array if shape is None else array.expand(shape).contiguous()

    def to_numpy(self, array: Array) -> Array:
        return (array.float() if array.dtype == self.torch.bfloat16 else array).numpy(force=True)

    def from_numpy(self, array: Array) -> Array:
        return self.torch.from_numpy(array).to(self.device)


class CuPy(Library):
    def __init__(self, ordinal: int) -> None:
        import cupy

        self.cupy, self.ordinal = cupy, ordinal
        self.cuda = None if cupy.cuda.runtime.is_hip else ordinal

    def stream(self) -> int:
        return self.cupy.cuda.get_current_stream(self.ordinal).ptr or DEFAULT_STREAM

    def capsule(self, array: Array) -> object:
        with self.cupy.cuda.Device(self.ordinal):
            return array.__dlpack__(stream=self.stream())

    def empty(self, shape: Shape, dtype: str) -> Array:
        with self.cupy.cuda.Device(self.ordinal):
            return self.cupy.empty(shape, dtype)

    def convert(self, array: Array, dtype: str | None, shape: Shape | None) -> Array:
        with self.cupy.cuda.Device(self.ordinal):
            return super().convert(array, dtype, shape)

    def to_numpy(self, array: Array) -> Array:
        return array.get()

    def from_numpy(self, array: Array) -> Array:
        with self.cupy.cuda.Device(self.ordinal):
            return self.cupy.asarray(array)


class Jax(Library):
    """JAX does not name its streams. Work runs on the default one, and DLPack orders both ways."""

    frees_in_stream_order = False

    def __init__(self, devices: frozenset[Any]) -> None:
        import jax

        self.jax, self.device = jax, min(devices, key=lambda device: device.id)
        if len(devices) == 1 and "cuda" in self.device.client.platform_version.lower():
            self.cuda = self.device.local_hardware_id

    def capsule(self, array: Array) -> object:
        return array.__dlpack__(stream=DEFAULT_STREAM)

    def empty(self, shape: Shape, dtype: str) -> Array:
        return self.jax.numpy.empty(shape, dtype, device=self.device)

    def finish(self, array: Array, shape: Shape) -> Array:
        return super().finish(self.jax.dlpack.from_dlpack(_BeingWritten(array)), shape)

    def convert(self, array: Array, dtype: str | None, shape: Shape | None) -> Array:
        array = array.astype(self.jax.dtypes.canonicalize_dtype(dtype or array.dtype))
        return array if shape is None else self.jax.numpy.broadcast_to(array, shape)

    def to_numpy(self, array: Array) -> Array:
        return np.asarray(array, "float32" if array.dtype == self.jax.numpy.bfloat16 else None)

    def from_numpy(self, array: Array) -> Array:
        return self.jax.device_put(array, self.device)


class _BeingWritten:
    """An array that the default stream is still writing, as a DLPack producer."""

    def __init__(self, array: Array) -> None:
        self.array = array

    def __dlpack_device__(self) -> tuple[int, int]:
        return CUDA, self.array.__dlpack_device__()[1]

    def __dlpack__(self, *, stream: int | None = None, **options: object) -> object:
        wait_for_default_stream(self.__dlpack_device__()[1], stream or DEFAULT_STREAM)
        return self.array.__dlpack__(stream=stream, **options)


class _Plain:
    """An array's memory as writable and on the CPU.

    DLPack before 1.0 cannot export it as read-only, and numpy names CUDA's pinned or managed memory
    as another device's.
    """

    def __init__(self, array: Array) -> None:
        self.array = array
        self.__array_interface__ = array.__array_interface__ | {"data": (array.ctypes.data, False)}


def _export_numpy(array: Array, dtype: str | None, shape: Shape | None) -> object:
    own = array.dtype
    if own.kind not in "fiu":
        raise TypeError(f"expected real numbers, but got the type {own}")
    if not (own.isnative and array.flags.aligned and own.itemsize <= 8):
        dtype = dtype or f"{own.kind}{min(own.itemsize, 8)}"
    if dtype is not None or shape is not None:
        array = NUMPY.convert(array, dtype, shape)
    is_plain = array.flags.writeable and array.__dlpack_device__()[0] == CPU
    return NUMPY.capsule(array if is_plain else np.asarray(_Plain(array)))


@functools.cache
def _on(library: Callable[[Any], Library], device: object) -> Library:
    return library(device)


_HOLDERS: dict[tuple[str, str], Callable[[Array], Library]] = {
    ("torch", "Tensor"): lambda array: _on(Torch, array.device),
    ("cupy", "ndarray"): lambda array: _on(CuPy, array.device.id),
    ("jax", "Array"): lambda array: _on(Jax, frozenset(array.devices())),
}


@functools.cache
def _finder(kind: type) -> Callable[[Array], Library]:
    for (module, name), find in _HOLDERS.items():
        if issubclass(kind, getattr(sys.modules.get(module), name, ())):
            return find
    return lambda _: NUMPY


def holder_of(array: Array) -> Library:
    kind: type = type(array)
    return _finder(kind)(array)


def for_results(*arguments: Array) -> Library:
    """That of the first argument on a CUDA device, or else of the first tensor of any kind."""
    chosen = NUMPY
    for argument in arguments:
        holder = holder_of(argument)
        if holder.cuda is not None:
            return holder
        chosen = holder if chosen is NUMPY else chosen
    return chosen
