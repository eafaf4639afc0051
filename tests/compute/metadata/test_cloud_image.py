"""A distribution's cloud image uses metadata and DNS, on a network that has no router."""

import pytest

from skerry.cli.client import until
from tests.compute.factories import console, make_server
from tests.image.factories import make_image
from tests.network.factories import make_port, make_subnet
from tests.network.hosts import private_machine
from tests.support.scenarios import id_in

pytestmark = [
    pytest.mark.extended,
    pytest.mark.root,
    pytest.mark.timeout(1200),
    pytest.mark.settings("compute.force_config_drive=false"),
]

USER_DATA = """#!/bin/sh
exec >/dev/ttyS0 2>&1
echo "SOURCE $(cloud-init query subplatform)"
echo "DRIVE [$(blkid -L config-2)]"
echo "HOST $(hostname)"
echo "KEY $(cat /home/debian/.ssh/authorized_keys)"
echo "EC2 $(cloud-init query ds.ec2_metadata.instance_id)"
echo "QUALIFIED $(getent hosts printer.skerry.internal)"
echo "SHORT $(getent hosts printer)"
echo "LATER $(python3 -c 'import urllib.request as r
print(r.urlopen("http://169.254.169.254/latest/meta-data/local-ipv4").read().decode())')"
echo FINISHED
"""


@pytest.fixture
def boot(open_cloud, cloud_image):
    """Yield what boots the image, checks what any guest must report, and returns its report."""

    def booted(*, dhcp, **fields):
        user, subnet = cloud.demo, make_subnet(cloud.demo, enable_dhcp=dhcp)
        flavor = {"name": "cloud", "ram": 768, "vcpus": 1, "disk": 4}
        key = user.post("/compute/v2.1/os-keypairs", keypair={"name": "mine"})["public_key"]
        make_port(user, subnet, name="printer", fixed_ips=[{"ip_address": "10.0.0.50"}])
        server = make_server(
            user,
            USER_DATA,
            name="Web 1",
            imageRef=id_in(make_image(user, cloud_image.read_bytes())),
            flavorRef=cloud.admin.post("/compute/v2.1/flavors", flavor=flavor)["id"],
            key_name="mine",
            networks=[{"uuid": subnet["network_id"], "fixed_ip": "10.0.0.20"}],
            **fields,
        )
        until(lambda: "FINISHED" in console(user, server), "the user data to run", timeout=1000)
        told = console(user, server)
        for expected in (
            "HOST web-1",
            f"KEY {key.strip()}",
            "QUALIFIED 10.0.0.50",
            "SHORT 10.0.0.50",
            "LATER 10.0.0.20",
        ):
            assert expected in told
        return told

    with private_machine(), open_cloud(simulate=False) as cloud:
        yield booted


def test_it_comes_up_from_the_metadata_service_alone(boot):
    told = boot(dhcp=True)
    assert "SOURCE metadata (http://169.254.169.254)" in told
    assert "DRIVE []" in told
    assert "EC2 i-" in told


def test_without_dhcp_its_config_drive_leads_it_to_both_services(boot):
    assert "SOURCE config-disk" in boot(dhcp=False, config_drive=True)
