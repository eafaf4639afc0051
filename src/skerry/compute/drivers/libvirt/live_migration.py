"""Sending a domain to another guest's libvirtd, through the sockets of `common/channels.py`."""

from collections.abc import Callable
from concurrent import futures
from contextlib import suppress
from pathlib import Path
from typing import Any

from skerry.compute.drivers.common import channels
from skerry.compute.drivers.libvirt import domain_xml
from skerry.compute.drivers.libvirt.connection import bindings, open_daemon
from skerry.compute.drivers.libvirt.daemons import GUEST_DIR
from skerry.compute.drivers.live_migration import DOWNTIME_MILLISECONDS, Amount, Progress, Transfer
from skerry.compute.drivers.protocol import Hardware
from skerry.host import programs

_POLL_SECONDS = 0.1


def send(domain: Any, directory: Path, hardware: Hardware, transfer: Transfer) -> None:
    """libvirt ends the guest's process here once the destination has all of the guest."""
    libvirt = bindings()
    flags = (
        libvirt.VIR_MIGRATE_LIVE
        | libvirt.VIR_MIGRATE_PAUSED
        | libvirt.VIR_MIGRATE_PERSIST_DEST  # Or a guest that halts there would vanish.
        | libvirt.VIR_MIGRATE_AUTO_CONVERGE
        | libvirt.VIR_MIGRATE_UNSAFE  # It would demand O_DIRECT, though QEMU drops its page cache.
        | (libvirt.VIR_MIGRATE_NON_SHARED_DISK if transfer.slots else 0)
    )
    parameters = _parameters(domain, hardware, transfer)
    domain.migrateSetMaxDowntime(DOWNTIME_MILLISECONDS)
    destination = open_daemon(directory / channels.path_of("control"))
    try:
        _watch(domain, lambda: domain.migrate3(destination, parameters, flags), transfer)
    finally:
        with suppress(libvirt.libvirtError):
            destination.close()


def cancel(domain: Any) -> None:
    def has_ended() -> bool:
        _abort(domain)
        return not _has_job(domain)

    programs.wait_for(has_ended, "libvirt to end the migration", 120)


def has_left(domain: Any) -> bool:
    libvirt = bindings()
    return bool(domain.state() == [libvirt.VIR_DOMAIN_SHUTOFF, libvirt.VIR_DOMAIN_SHUTOFF_MIGRATED])


def has_arrived(domain: Any) -> bool:
    """A domain becomes persistent in the last phase of its migration."""
    return bool(domain.isPersistent() and domain.isActive()) and not _has_job(domain)


def _parameters(domain: Any, hardware: Hardware, transfer: Transfer) -> dict[str, object]:
    libvirt, targets = bindings(), domain_xml.read(domain.XMLDesc()).targets
    xml = domain_xml.with_sources(domain.XMLDesc(libvirt.VIR_DOMAIN_XML_MIGRATABLE), hardware)
    parameters: dict[str, object] = {
        "destination_xml": xml,
        "persistent_xml": xml,
        "migrate_uri": f"unix://{GUEST_DIR / channels.path_of('memory')}",
        "bandwidth": transfer.mib_per_second,
    }
    if transfer.slots:
        parameters["disks_uri"] = f"unix://{GUEST_DIR / channels.path_of('disks')}"
        parameters["migrate_disks"] = [targets[domain_xml.alias(slot)] for slot in transfer.slots]
    return parameters


def _watch(domain: Any, migrate: Callable[[], object], transfer: Transfer) -> None:
    """libvirt's call lasts as long as the migration, so it gets a thread of its own."""
    with futures.ThreadPoolExecutor(1) as thread:
        call = thread.submit(migrate)
        try:
            while futures.wait([call], _POLL_SECONDS).not_done:
                transfer.watch(_progress(domain))
        finally:
            while not call.done():  # An abort is refused until the job has begun.
                _abort(domain)
                futures.wait([call], _POLL_SECONDS)
        call.result()


def _abort(domain: Any) -> None:
    with suppress(bindings().libvirtError):
        domain.abortJob()


def _has_job(domain: Any) -> bool:
    try:
        return bool(domain.jobStats()["type"] != bindings().VIR_DOMAIN_JOB_NONE)
    except bindings().libvirtError:  # It tells nothing of an incoming migration.
        return bool(domain.isActive())


def _progress(domain: Any) -> Progress:
    try:
        figures = domain.jobStats()
    except bindings().libvirtError:  # The guest has just left.
        figures = {}
    memory, disks = (
        Amount(*(figures.get(f"{kind}_{part}", 0) for part in Amount._fields))
        for kind in ("memory", "disk")
    )
    return Progress(memory, disks)
