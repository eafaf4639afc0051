"""A cluster that the release started is upgraded as the manual says."""

import pytest

from skerry.core.errors import SkerryError
from skerry.node import migrations
from tests.cluster import nodes
from tests.cluster.conftest import database, new_node  # noqa: F401
from tests.compute.factories import make_server, take
from tests.volume.factories import make_snapshot, make_volume

pytestmark = pytest.mark.slow


def test_a_cluster_is_upgraded_once_all_its_nodes_have_stopped(release, new_node, tmp_path):  # noqa: F811
    (tmp_path / "vault").mkdir()
    shared = [
        "volume.backends.vault.shared=true",
        f"volume.backends.vault.directory={tmp_path / 'vault'}",
        "volume.backends.vault.storage_availability_zone=shared",
    ]
    first, second = both = [new_node(1, *shared), new_node(2, *shared)]
    with release.installed_for(first), release.installed_for(second):
        nodes.start_together(both)
    user = first.demo
    volume = make_volume(user, availability_zone="shared")
    server = make_server(user, availability_zone=second.zone)
    key = (first.state.path / "cluster.pem").read_bytes()

    first.stop()
    if len(migrations.REVISIONS) > 1:
        with pytest.raises(SkerryError, match="on these nodes first: n2"):
            first.start()
        assert not (first.state.path / "backups").exists()
    second.stop()
    nodes.start_together(both)

    assert (first.state.path / "cluster.pem").read_bytes() == key
    make_snapshot(user, volume)
    assert take(user, server, "os-stop") == "SHUTOFF"
    nodes.settle_and_audit(both)
