from contextlib import ExitStack

import pytest

from tests.share import filer as hand_made
from tests.share.hosts import visiting
from tests.share.office import Office


@pytest.fixture
def filer(request, state_dir, tmp_path):
    with hand_made.built(tmp_path / "office", alone=hasattr(request, "param")) as built:
        yield built


@pytest.fixture
def adopt(filer, real_cloud, visit):
    """Return a function that starts the hand-made server, and manages it and the named exports."""
    return lambda *names, **how: Office(real_cloud, filer, visit, names, **how)


@pytest.fixture
def visit(real_cloud):
    """Put a client on a network, by default `public`, until the test ends."""
    with ExitStack() as stack:
        yield lambda *place: stack.enter_context(visiting(real_cloud, *place))
