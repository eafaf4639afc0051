"""Attaching shares to servers."""

import pytest

from tests.compute.factories import at, await_console, make_server, take
from tests.image.factories import make_image
from tests.share.factories import make_share, make_snapshot
from tests.support.scenarios import id_in

LOCKS = "/share/v2/resource-locks"


def test_a_share_is_locked_and_keeps_its_server_in_place_while_it_is_attached(cloud, started):
    user, server, share = at(cloud.demo, "2.97"), make_server(cloud.demo), make_share(cloud.demo)
    snapshot, path, wanted = (
        make_snapshot(user, share),
        f"{server}/shares",
        {"share_id": id_in(share)},
    )
    user.refused(409, "POST", path, share=wanted)
    take(user, server, "os-stop")
    user.refused(404, "POST", path, share={"share_id": id_in(make_share(cloud.stranger))})
    assert user.post(path, share=wanted | {"tag": "data"})["status"] == "inactive"
    user.refused(409, "POST", path, share=wanted)

    take(user, server, "os-start")
    assert [each.tag for each in started[-1].shares] == ["data"]
    assert user.get(path) == [wanted | {"tag": "data", "status": "active"}]
    user.refused(409, "DELETE", f"{path}/{id_in(share)}")
    live = {"block_migration": "auto", "host": None}
    for action, body in {
        "suspend": None,
        "shelve": None,
        "migrate": None,
        "os-migrateLive": live,
    }.items():
        assert "has share" in cloud.admin.refused(
            409, "POST", f"{server}/action", "2.97", **{action: body}
        )
    revert = {"snapshot_id": id_in(snapshot)}
    assert "attached" in user.refused(409, "POST", f"{share}/action", revert=revert)
    user.remove(snapshot)
    user.refused(403, "DELETE", share)
    (lock,) = user.get(LOCKS)
    user.refused(403, "DELETE", f"{LOCKS}/{lock['id']}")

    take(user, server, "os-stop")
    user.request("DELETE", f"{path}/{id_in(share)}")
    assert (user.get(path), user.get(LOCKS)) == ([], [])
    user.post(path, share=wanted)
    user.remove(server)
    user.remove(share)


# It appends a line to a file of the share at each boot, and tells what the file holds.
VISITOR = """
exec >/dev/console 2>&1
mount -t virtiofs data /mnt && echo boot >>/mnt/visits && echo "VISITS $(xargs </mnt/visits)."
"""


@pytest.mark.slow
@pytest.mark.parametrize("driver", ["qemu", pytest.param("libvirt", marks=pytest.mark.extended)])
def test_a_guest_with_no_network_mounts_a_share_by_its_tag(open_cloud, guest_image, driver):
    with open_cloud(f"compute.hosts.host1.driver={driver}", simulate=False) as cloud:
        user, share = at(cloud.demo, "2.97"), make_share(cloud.demo)
        image = id_in(make_image(user, guest_image.read_bytes()))
        fields = {"imageRef": image, "networks": "none", "availability_zone": "az1"}
        server = make_server(user, VISITOR, **fields)
        take(user, server, "os-stop", {"shutdown_type": "HARD"})
        user.post(f"{server}/shares", share={"share_id": id_in(share), "tag": "data"})
        take(user, server, "os-start")
        await_console(user, server, "VISITS boot.")
        (visits,) = cloud.state.path.glob("shares/**/visits")
        with visits.open("a") as file:
            file.write("host\n")
        cloud.down()
        cloud.restart()
        await_console(user, server, "VISITS boot host boot.")
