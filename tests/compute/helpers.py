"""Paths, request fragments and look-ups that the tests of several resources share."""

import uuid

from tests.compute.factories import SERVERS
from tests.image.factories import IMAGES, make_image
from tests.support.scenarios import id_in

COMPUTE = "/compute/v2.1"
FLAVORS = "/compute/v2.1/flavors"
MIGRATIONS = "/compute/v2.1/os-migrations"
HOST = "OS-EXT-SRV-ATTR:host"
DISKS = "block_device_mapping_v2"
LOCAL = {"source_type": "blank", "destination_type": "local", "boot_index": -1}
NEW_VOLUME = {"source_type": "blank", "destination_type": "volume", "volume_size": 1}
ACTION_BODIES = {
    "reboot": {"type": "SOFT"},
    "resize": {"flavorRef": "1"},
    "createImage": {"name": "copy"},
    "rebuild": {"imageRef": "any"},
}


def server_hosts(cloud, **query):
    cloud.settle()
    found = cloud.admin.get(f"{SERVERS}/detail", all_tenants=1, **query)
    return [each["OS-EXT-SRV-ATTR:host"] for each in reversed(found)]


def ram_used(cloud):
    limits = cloud.demo.get("/compute/v2.1/limits")["absolute"]
    return limits["totalRAMUsed"]


def images_named(cloud, name):
    return cloud.demo.get(IMAGES, name=name)["images"]


def guest_inventory(cloud):
    hosts = cloud.node.compute.hosts.values()
    return sorted((h.name, item.kind) for h in hosts for item in h.driver.inventory())


def end_guest_processes(cloud):
    """Do to simulated guests what a reboot of the machine does."""
    for host in cloud.node.compute.hosts.values():
        for item in list(host.driver.inventory()):
            if item.kind == "guest process":
                host.driver.power_off(item.owner_id)


def new_flavor(cloud, specs=None, **fields):
    fields = {"name": str(uuid.uuid4()), "ram": 256, "vcpus": 4, "disk": 2} | fields
    flavor_id = cloud.admin.post(FLAVORS, flavor=fields)["id"]
    cloud.admin.post(f"{FLAVORS}/{flavor_id}/os-extra_specs", extra_specs=specs or {})
    return flavor_id


def new_image(cloud, **properties):
    return id_in(make_image(cloud.demo, **properties))


def drives_of(hardware):
    return [(d.slot, d.bus, "cd" if d.cdrom else "disk", d.boot_index) for d in hardware.disks]


def attachments_path(server):
    return f"{server}/os-volume_attachments"
