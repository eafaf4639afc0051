"""A group snapshot of shares that a guest is writing to."""

import pytest

from skerry.cli.client import until
from tests.compute.factories import await_console, make_server
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.share import factories as make
from tests.share.factories import SHARES
from tests.share.file_clients import subvolume_of
from tests.support.scenarios import id_in


def shares_of(user, group):
    found = user.get(SHARES, share_group_id=id_in(group), sort_key="name", sort_dir="asc")
    return [f"{SHARES}/{share['id']}" for share in found]


@pytest.mark.slow
def test_a_group_snapshot_is_of_one_moment(real_cloud, guest_image):
    """A guest counts in one share and then in the other, so the first is at most one ahead."""
    user = real_cloud.demo
    group_type = {"name": "isolated", "share_types": ["isolated"]}
    real_cloud.admin.post("/share/v2/share-group-types", share_group_type=group_type)
    network_id = make.make_share_network(user, subnet := make_subnet(user))
    group = make.make_group(user, share_group_type_id="isolated", share_network_id=network_id)
    script = "exec >/dev/console 2>&1\n"
    for name in "abc":
        make.allow(
            user,
            share := make.make_share(user, name=name, share_group_id=id_in(group)),
            "10.0.0.0/24",
        )
        export = make.export_of(user, share)
        script += f"mkdir /{name}; mount -t nfs4 -o vers=4.1,addr=10.0.0.2 {export} /{name}\n"
    script += "echo COUNTING; while :; do printf . >>/a/n; printf . >>/c/n; done &"
    image_id = id_in(make_image(user, guest_image.read_bytes()))
    guest = make_server(user, script, imageRef=image_id, networks=[{"uuid": subnet["network_id"]}])
    await_console(user, guest, "COUNTING")
    live = subvolume_of(real_cloud, share) / "n"
    for _ in range(3):
        count = live.stat().st_size if live.exists() else 0
        until(lambda count=count: live.exists() and live.stat().st_size > count + 5, "writes")
        source = id_in(make.make_group_snapshot(user, group))
        first, _, last = shares_of(
            user, make.make_group(user, source_share_group_snapshot_id=source)
        )
        counts = [(subvolume_of(real_cloud, each) / "n").stat().st_size for each in (first, last)]
        assert counts[0] - counts[1] in (0, 1)
