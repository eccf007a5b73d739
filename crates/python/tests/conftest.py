"""The tests run on the best device, or on the one that OCCLUDE_DEVICE names.

Those that take `kind` run for each array library that is installed, and on CUDA where it is there.
"""

import numpy as np
import occlude
import pytest
from support import KINDS, box, on_cuda


@pytest.fixture(params=KINDS)
def kind(request):
    return KINDS[request.param]()


@pytest.fixture(scope="session")
def cube():
    """From -1 to 1 on each axis."""
    return occlude.Scene(*box())


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def torch():
    """On CUDA."""
    on_cuda()
    return pytest.importorskip("torch")
