"""The few scenarios that need more on real drivers: a guest that takes part, or a directory."""

from functools import cache
from pathlib import Path

from skerry.compute.drivers.common import host_support
from tests.compute.factories import await_console, make_server
from tests.image.factories import make_image
from tests.network.factories import make_subnet
from tests.share import directories
from tests.share import factories as shares
from tests.support import images
from tests.support.scenarios import id_in, removing
from tests.volume.factories import make_volume

_HALT_WHEN_TOLD = """
ip route add 169.254.169.252/30 dev eth0
(until timeout 9 wget -qO- http://169.254.169.254/openstack/latest/meta_data.json | grep -q halt
do sleep 1; done; poweroff -f) &
"""


def adapted(scenarios):
    """Return the scenarios that this machine's real drivers can play."""
    found = scenarios | {
        name: scenarios[name]._replace(arrange=arrange) for name, arrange in _ARRANGED.items()
    }
    if not host_support.migrates_shares():
        del found["compute.live_migrate_with_share"]
    return found


@cache
def _guest():
    return images.demo_guest(Path(__file__).parents[2] / ".tools").read_bytes()


def _booted(cloud, script=None, **fields):
    image = id_in(make_image(cloud.demo, _guest()))
    server = make_server(cloud.demo, script, imageRef=image, **fields)
    await_console(cloud.demo, server, "GUEST-READY")
    return server


def _guest_halts_itself(cloud):
    server = _booted(cloud, _HALT_WHEN_TOLD)
    return lambda: cloud.demo.post(f"{server}/metadata", metadata={"halt": "1"}) and id_in(server)


def _detach_volume(cloud):
    data = {"source_type": "volume", "uuid": id_in(make_volume(cloud.demo))}
    server = _booted(cloud, block_device_mapping_v2=[data])

    def act():  # The play finds the attachment's id in the events.
        cloud.demo.request("DELETE", f"{server}/os-volume_attachments/{data['uuid']}")

    return act


def _detach_interface(cloud):
    (interface,) = cloud.demo.get(path := f"{_booted(cloud)}/os-interface")
    return removing(cloud.demo, f"{path}/{interface['port_id']}")


def _change_security_service(cloud):
    user, subnet = cloud.demo, make_subnet(cloud.demo)
    directory = directories.UnixDirectory(cloud.state.path / "test-directory")
    cloud.site.enter_context(directory.serving(cloud, subnet))
    share = shares.make_share(user, **(fields := shares.isolated(user, subnet)))
    server, network = shares.server_of(cloud.admin, share), shares.network_of(fields)
    choice = {"security_service_id": shares.make_security_service(user, directories.LDAP)}
    user.act(network, "add_security_service_check", choice)
    return lambda: user.act(network, "add_security_service", choice) and id_in(server)


_ARRANGED = {
    "compute.guest_halts_itself": _guest_halts_itself,
    "compute.detach_volume": _detach_volume,
    "compute.detach_interface": _detach_interface,
    "share.change_security_service": _change_security_service,
}
