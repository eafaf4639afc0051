"""A create request's `block_device_mapping_v2`: checking it, and reserving its volumes."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from skerry.compute import microversions as mv
from skerry.compute.api_common import Body
from skerry.compute.flavors.image_requirements import require_min_ram
from skerry.compute.flavors.lookup import id_from_reference
from skerry.compute.hardware import disks
from skerry.compute.hardware.device_tags import DeviceTag
from skerry.compute.hardware.disks import EPHEMERAL, SWAP
from skerry.compute.hardware.properties import devices_of
from skerry.compute.hardware.root_disk import RootDisk, root_disk_from_image
from skerry.compute.hardware.validation import validate_hardware
from skerry.compute.service import ComputeContext
from skerry.compute.tables import Flavor, LocalMapping, Server
from skerry.core.errors import Invalid, as_invalid
from skerry.core.fields import (
    MAX_INTEGER,
    Count,
    Flag,
    Text,
    Unsupported,
    boolean,
    refuse_unsupported,
)
from skerry.http.microversions import versioned
from skerry.volume.attachments.create import reserve_new_volume, reserve_volume
from skerry.volume.tables import VOLUMES, Attachment, Volume
from skerry.volume.volumes.create import NewVolume, create_volume
from skerry.volume.volumes.sources import image_source, snapshot_source


class DiskMapping(Body):
    source_type: Literal["volume", "image", "snapshot", "blank"]
    destination_type: Literal["volume", "local"] | None = None
    uuid: str | None = None
    boot_index: Annotated[int, Meta(le=MAX_INTEGER)] | None = None
    volume_size: Count | None = None
    volume_type: str | None = None
    delete_on_termination: Flag = False
    device_type: Literal["disk", "cdrom", ""] | None = None
    disk_bus: Literal["virtio", "scsi", "sata", "ide", "usb", ""] | None = None
    guest_format: Literal["ext4", "swap", ""] | None = None
    # As with Nova on KVM, the guest names its disks, so the server shows another name than this.
    device_name: Text | None = None
    tag: Annotated[DeviceTag | None, versioned(since=mv.DEVICE_TAGS)] = None
    # Nova takes these too, and puts the `uuid` in their place.
    volume_id: str | None = None
    snapshot_id: str | None = None
    image_id: str | None = None
    virtual_name: Unsupported = None
    no_device: Unsupported = None
    connection_info: Unsupported = None

    @property
    def is_local(self) -> bool:
        by_default = "local" if self.source_type in ("image", "blank") else "volume"
        return (self.destination_type or by_default) == "local"

    @property
    def is_local_blank(self) -> bool:
        return self.is_local and self.source_type == "blank"

    @property
    def boots(self) -> bool:
        return self.boot_index is not None and self.boot_index >= 0


class LegacyMapping(Body):
    """An item of `block_device_mapping`, which came before `block_device_mapping_v2`."""

    volume_id: str | None = None
    snapshot_id: str | None = None
    volume_size: Count | None = None
    device_name: str | None = None  # It says only whether this is the root disk.
    delete_on_termination: Flag = False
    virtual_name: Unsupported = None
    no_device: Unsupported = None
    connection_info: Unsupported = None


def from_legacy(mappings: Sequence[LegacyMapping], image_ref: str | None) -> Iterator[DiskMapping]:
    """The root disk is the one named as a first disk, or else the image, or else the first."""
    named = (each for each in mappings if (each.device_name or "").endswith(("vda", "sda", "hda")))
    root = next(named, None if image_ref else mappings[0])
    for mapping in mappings:
        refuse_unsupported(mapping)
        if bool(mapping.volume_id) == bool(mapping.snapshot_id):
            raise Invalid("A 'block_device_mapping' needs one of 'volume_id' and 'snapshot_id'.")
        yield DiskMapping(
            source_type="volume" if mapping.volume_id else "snapshot",
            uuid=mapping.volume_id or mapping.snapshot_id,
            boot_index=0 if mapping is root else None,
            volume_size=mapping.volume_size,
            delete_on_termination=mapping.delete_on_termination,
        )


def validate_mappings(mappings: Sequence[DiskMapping], image_ref: str | None, count: int) -> None:
    """Refuse mappings that cannot work for `count` servers. This reads no rows."""
    for mapping in mappings:
        refuse_unsupported(mapping)
        _check_source(mapping, count)
        _check_device(mapping)
    roots = [mapping for mapping in mappings if mapping.boot_index == 0]
    if len(roots) > 1 or not (roots or image_ref):
        raise Invalid(
            "A server needs one disk to boot from: an 'imageRef', or a 'boot_index' of 0."
        )


def choose_root_disk(
    ctx: ComputeContext, mappings: Sequence[DiskMapping], image_ref: str | None, flavor: Flavor
) -> RootDisk:
    """Describe the root disk, from the mapping with a `boot_index` of 0 or from `imageRef`."""
    mapping = _root_mapping(mappings)
    if mapping and not mapping.is_local:
        with as_invalid():
            properties = _image_metadata(ctx, mapping)
        require_min_ram(flavor.ram, properties)
        root = RootDisk(None, 0, properties, properties.get("disk_format") == "iso")
    else:
        named = image_ref or (mapping and mapping.uuid) or ""
        root = root_disk_from_image(ctx, named, flavor.ram, flavor.disk)
        if mapping:
            _check_local_root(mapping, root)
    is_iso = mapping.device_type == "cdrom" if mapping and mapping.device_type else root.is_iso
    if is_iso and mapping:
        _check_cdrom_bus(mapping)
    return root._replace(is_iso=is_iso)


def local_disk_mappings(
    mappings: Sequence[DiskMapping], root: RootDisk, flavor: Flavor
) -> list[LocalMapping]:
    """Return the local disks. As in Nova, blank ones divide the flavor's space, and add none."""
    blank = [each for each in mappings if each.is_local_blank]
    swap = [each for each in blank if each.guest_format == "swap"]
    ephemeral = [each for each in blank if each.guest_format != "swap"]
    if len(swap) > 1:
        raise Invalid("A server can have only one swap disk.")
    if len(blank) >= len(disks.LETTERS) - 1:
        raise Invalid(f"A server can have no more than {len(disks.LETTERS) - 2} blank local disks.")
    mapping = _root_mapping(mappings)
    return [
        *root.local_mappings(
            (mapping and mapping.disk_bus) or None, mapping.tag if mapping else None
        ),
        *_divide_space(SWAP, swap, flavor.swap, "MiB"),
        *_divide_space(EPHEMERAL, ephemeral, flavor.ephemeral, "GiB"),
    ]


def reserve_volumes(
    ctx: ComputeContext, server: Server, mappings: Sequence[DiskMapping], root: RootDisk
) -> Server:
    """Reserve a server's volumes, and start creating those that do not exist yet."""
    free, devices = iter(disks.free_letters(server, [])), devices_of(server)
    reserved, being_created = list[Attachment](), list[Attachment]()
    for mapping in (each for each in mappings if not each.is_local):
        is_root = mapping.boot_index == 0
        if (letter := disks.LETTERS[0] if is_root else next(free, None)) is None:
            raise Invalid(f"A server can have no more than {len(disks.LETTERS)} disks.")
        with as_invalid():
            volume = _get_or_create_volume(ctx, mapping)
        is_cdrom = root.is_iso if is_root else mapping.device_type == "cdrom"
        attachment = Attachment(
            volume_id=volume.id,
            server_id=server.id,
            device=disks.device_name(
                letter, disks.bus_of(mapping.disk_bus, devices, cdrom=is_cdrom)
            ),
            delete_on_termination=boolean(mapping.delete_on_termination, "delete_on_termination"),
            tag=mapping.tag,
            read_only=is_cdrom,
            disk_bus=mapping.disk_bus or None,
            is_cdrom=is_cdrom,
            boot_index=mapping.boot_index if mapping.boots else None,
        )
        if mapping.source_type == "volume":
            reserved.append(reserve_volume(ctx.tx, volume, attachment))
            if is_root and not volume.bootable:
                raise Invalid(f"Volume {volume.id} is not bootable.")
        else:
            being_created.append(reserve_new_volume(ctx.tx, volume, attachment))
    server = validate_hardware(server, [*reserved, *being_created])
    return msgspec.structs.replace(server, new_volumes=msgspec.to_builtins(being_created))


def _check_source(mapping: DiskMapping, count: int) -> None:
    is_root_image = (mapping.source_type, mapping.boot_index) == ("image", 0)
    if mapping.is_local and not (is_root_image or (mapping.is_local_blank and not mapping.boots)):
        raise Invalid(
            "A local disk is either an image with a 'boot_index' of 0, "
            "or blank with a 'boot_index' of -1."
        )
    if mapping.source_type != "blank" and not mapping.uuid:
        raise Invalid(f"A mapping from a source of type {mapping.source_type} needs a 'uuid'.")
    repeated = (mapping.volume_id, mapping.snapshot_id, mapping.image_id)
    if any(each and each != mapping.uuid for each in repeated):
        raise Invalid("'volume_id', 'snapshot_id' and 'image_id' can only repeat the 'uuid'.")
    if mapping.source_type == "volume" and count > 1:
        raise Invalid("A volume that exists can go to one server only: the count must be 1.")
    if mapping.source_type in ("image", "blank") and not (mapping.is_local or mapping.volume_size):
        raise Invalid(f"A volume made from source {mapping.source_type} needs a 'volume_size'.")


def _check_device(mapping: DiskMapping) -> None:
    if mapping.guest_format and not mapping.is_local_blank:
        raise Invalid("Only a local disk whose source is blank takes a 'guest_format'.")
    if mapping.device_type == "cdrom":
        if mapping.is_local_blank:
            raise Invalid("A blank local disk cannot have the 'device_type' cdrom.")
        _check_cdrom_bus(mapping)


def _check_local_root(mapping: DiskMapping, root: RootDisk) -> None:
    if id_from_reference(mapping.uuid or "") != root.image_id:
        raise Invalid("'imageRef' and the mapping with a 'boot_index' of 0 name different images.")
    if (mapping.volume_size or 0) > root.size_gib:
        raise Invalid(
            f"A local root disk has the flavor's {root.size_gib} GiB, "
            f"and its mapping has a 'volume_size' of {mapping.volume_size}."
        )


def _check_cdrom_bus(mapping: DiskMapping) -> None:
    if mapping.disk_bus in ("virtio", "usb"):
        raise Invalid(f"A CD drive's 'disk_bus' is ide, sata or scsi, and not {mapping.disk_bus}.")


def _root_mapping(mappings: Sequence[DiskMapping]) -> DiskMapping | None:
    return next((mapping for mapping in mappings if mapping.boot_index == 0), None)


def _image_metadata(ctx: ComputeContext, mapping: DiskMapping) -> dict[str, str]:
    """Return what a mapping's volume has, or will have once it is made."""
    if mapping.source_type == "blank":
        return {}
    if mapping.source_type == "volume":
        return ctx.owned(VOLUMES, mapping.uuid or "").image_metadata
    find = image_source if mapping.source_type == "image" else snapshot_source
    source = find(ctx.on(ctx.service.volumes), mapping.uuid or "")
    return dict(source.inherited["image_metadata"])


def _divide_space(
    name: str, mappings: Sequence[DiskMapping], allowed: int, unit: str
) -> Iterator[LocalMapping]:
    """Share the flavor's ephemeral or swap space among these mappings, or refuse them."""
    sizes = [mapping.volume_size or allowed for mapping in mappings]
    if sum(sizes) > allowed or 0 in sizes:
        raise Invalid(
            f"The flavor has {allowed} {unit} of {name} space, "
            f"and the mappings ask for {sum(sizes) or 'some'}."
        )
    for number, (mapping, size) in enumerate(zip(mappings, sizes, strict=True)):
        size_mib = size * 1024 if unit == "GiB" else size
        yield LocalMapping(f"{name}{number or ''}", size_mib, mapping.disk_bus or None, mapping.tag)


def _get_or_create_volume(ctx: ComputeContext, mapping: DiskMapping) -> Volume:
    if mapping.source_type == "volume":
        return ctx.owned(VOLUMES, mapping.uuid or "")
    new = NewVolume(
        size=mapping.volume_size or None,
        volume_type=mapping.volume_type,
        image_id=mapping.uuid if mapping.source_type == "image" else None,
        snapshot_id=mapping.uuid if mapping.source_type == "snapshot" else None,
    )
    return create_volume(ctx.on(ctx.service.volumes), new)
