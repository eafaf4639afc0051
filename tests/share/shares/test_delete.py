"""Deleting shares whose back end fails, or has lost their data."""

from skerry.host import btrfs
from skerry.node import repair
from tests.share import factories as make
from tests.share.file_clients import subvolume_of


def test_a_forced_delete_shows_what_it_leaves(cloud):
    share = make.make_share(cloud.demo)
    instance_id = cloud.admin.get(f"{share}/instances")[0]["id"]
    cloud.fault("share.delete_share")
    cloud.admin.act(share, "force_delete")
    assert [(each.problem, each.subject) for each in cloud.audit().findings] == [
        ("leaked", instance_id)
    ]
    cloud.run_periodic()
    assert len(repair.run(cloud.node)) == len(cloud.audit().unmanaged) == 1


def test_a_share_whose_data_is_gone_can_be_deleted(real_cloud):
    btrfs.delete(subvolume_of(real_cloud, share := make.make_share(real_cloud.demo)))
    assert {finding.problem for finding in real_cloud.audit().findings} == {"missing"}
    real_cloud.demo.remove(share)
