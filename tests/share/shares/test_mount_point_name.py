"""Shares that are exported under a name which their owner chose."""

import pytest

from skerry.cli.client import Refused, until
from tests.share import factories as make
from tests.share.factories import SHARES, TRANSFERS
from tests.support.scenarios import id_in


def naming_type(cloud, prefix=None, **specs):
    specs |= {"provisioning:mount_point_prefix": prefix} if prefix else {}
    return make.make_type(cloud.admin, mount_point_name_support=True, **specs)


def migrate(admin, share, host):
    admin.act(share, "migration_start", make.migration_to(host))
    until(lambda: admin.get(share)["task_state"].endswith("done"), "the copy")
    admin.act(share, "migration_complete")
    admin.wait(share, "available")


def test_a_name_gets_a_prefix_and_must_be_safe(cloud):
    user, kind = cloud.demo, naming_type(cloud)
    share = make.make_share(user, share_type=kind, mount_point_name="docs")
    assert make.export_of(user, share).endswith(f":/{user.project_id}_docs")
    user.refused(400, "POST", TRANSFERS, transfer={"share_id": id_in(share)})
    for share_type, name in [("default", "docs"), (kind, "../etc"), (kind, "x" * 80)]:
        with pytest.raises(Refused, match=r"400.*mount.point.name"):
            make.request_share(user, share_type=share_type, mount_point_name=name)


def test_a_name_is_given_up_only_while_its_server_has_it(cloud):
    user, admin = cloud.demo, cloud.admin
    fields = make.isolated(user) | {"share_type": naming_type(cloud, "our_", servers=True)}
    share = make.make_share(user, mount_point_name="docs", availability_zone="az1", **fields)
    backend, _, pool = admin.get(share)["host"].partition("#")
    migrate(admin, share, f"{backend}#{'pool1' if pool == 'pool2' else 'pool2'}")
    cloud.settle()
    assert ":/share-" in make.export_of(user, share)
    assert "mount point name" in user.messages(id_in(share))[0]
    migrate(admin, share, f"{backend}#{pool}")
    assert make.export_of(user, share).endswith(":/our_docs")


def test_a_managed_share_can_have_only_the_name_of_its_export(cloud):
    admin = cloud.admin
    share = make.make_share(admin, share_type=naming_type(cloud, "our_"), mount_point_name="docs")
    body = make.release_share(admin, share)
    said = admin.refused(400, "POST", f"{SHARES}/manage", share=body | {"mount_point_name": "new"})
    assert "does not rename" in said
    share = make.manage(admin, SHARES, body | {"mount_point_name": "docs"})
    assert [each["id"] for each in admin.get(SHARES, mount_point_name="our_docs")] == [id_in(share)]


@pytest.mark.slow
def test_a_client_mounts_the_name(real_cloud, add_client):
    user, client, kind = real_cloud.demo, add_client(), naming_type(real_cloud, "our_")
    make.allow(
        user, share := make.make_share(user, share_type=kind, mount_point_name="docs"), client.ip
    )
    address = make.export_of(user, share).partition(":")[0]
    assert client.access(f"{address}:/our_docs") == "rw"
