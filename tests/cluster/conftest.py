"""Fixtures that start clusters of simulated and of real nodes."""

import pytest

from tests.cluster import machines, nodes
from tests.support.ports import free_address


@pytest.fixture
def database(postgresql_server):
    return postgresql_server.new_database()


@pytest.fixture
def new_node(tmp_path, database, settings):
    """Make a simulated node on loopback, which is not yet started."""
    made = []

    def make(number, *more):
        directory, address = tmp_path / f"state{len(made)}", free_address()
        made.append(
            nodes.Node(directory, number, database, address, [*settings, *more], "--simulate")
        )
        return made[-1]

    yield make
    for node in made:
        node.stop(kill=True)


@pytest.fixture
def pair(new_node):
    nodes.start_together(both := [new_node(1), new_node(2)])
    return both


@pytest.fixture
def three_nodes(tmp_path, settings):
    """Three nodes on real drivers."""
    with machines.on_a_lan(tmp_path, 3, settings) as three:
        nodes.start_together(three)
        yield three
