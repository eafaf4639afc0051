"""The shares and the tagged devices in `meta_data.json`, with where the guest finds each."""

from collections.abc import Iterator

from skerry.compute.drivers.common import addresses
from skerry.compute.drivers.devices import Bus
from skerry.compute.hardware import disks
from skerry.compute.hardware.disks import DiskAddress
from skerry.compute.hardware.properties import devices_of
from skerry.compute.tables import INTERFACES, SHARE_ATTACHMENTS, Guest, Server
from skerry.core.database import Transaction
from skerry.core.fields import Json
from skerry.network.ports import bindings
from skerry.volume.attachments.lookup import attached_volumes


def tagged_devices(tx: Transaction, server_id: str, config: Server | Guest) -> Iterator[Json]:
    devices = devices_of(config)
    tags = {each.id: each.tag for each in INTERFACES.all(tx, server_id=server_id)}
    for port in bindings.ports_of(tx, server_id) if tags else ():
        if tag := tags.get(port.id):
            address = str(addresses.of_nic(port.position, q35=devices.is_q35))
            place = {"bus": "pci", "address": address}
            yield {"type": "nic", "mac": port.mac_address, "tags": [tag], **place}
    for share in SHARE_ATTACHMENTS.all(tx, server_id=server_id):
        place = {"bus": "none", "address": "none"}
        yield {"type": "share", "share_id": share.share_id, "tag": share.tag, **place}
    found = [
        (each.name, each.tag, disks.address_of_local(each, devices))
        for each in config.local_mappings
    ]
    found += [
        (each.volume_id, each.tag, disks.address_of_volume(each, devices))
        for each, _ in attached_volumes(tx, server_id)
    ]
    for serial, tag, at in found:
        if tag:
            yield {
                "type": "disk",
                "serial": serial,
                "tags": [tag],
                **_place(at, q35=devices.is_q35),
            }


def _place(at: DiskAddress, *, q35: bool) -> Json:
    """On the other buses a disk has no fixed address, and only its serial number tells it."""
    if at.bus is Bus.VIRTIO:
        address = addresses.of_virtio_disk(at.slot, q35=q35, bridged=at.bridged)
        return {"bus": "pci", "address": str(address)}
    if at.bus is Bus.SCSI:
        return {"bus": "scsi", "address": f"0:0:0:{at.slot}"}
    return {"bus": "none" if at.bus is Bus.SATA else at.bus.value, "address": "none"}
