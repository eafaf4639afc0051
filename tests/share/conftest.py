from contextlib import ExitStack

import pytest

from tests.share.hosts import visiting


@pytest.fixture
def visit(real_cloud):
    """Put a client on a network, by default `public`, until the test ends."""
    with ExitStack() as stack:
        yield lambda *place: stack.enter_context(visiting(real_cloud, *place))
