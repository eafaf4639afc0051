"""Diagnostics as JSON."""

from skerry.compute.diagnostics.measure import Diagnostics
from skerry.compute.hardware.properties import devices_of
from skerry.core.fields import Json


def diagnostics_view(found: Diagnostics) -> Json:
    guest, activity, ports = found
    cpus = enumerate(activity.cpu_nanoseconds)
    disks = [disk._asdict() for disk in activity.disks]
    return {
        "state": "running",
        "driver": "libvirt",  # Of the names that Nova allows here, this one stands for QEMU.
        "hypervisor": "qemu",
        "hypervisor_os": "linux",
        "uptime": activity.seconds,
        "config_drive": devices_of(guest).config_drive,
        "num_cpus": len(activity.cpu_nanoseconds),
        "num_disks": len(disks),
        "num_nics": len(ports),
        "cpu_details": [{"id": number, "time": time, "utilisation": None} for number, time in cpus],
        "memory_details": {"maximum": guest.ram, "used": activity.memory_mib},
        "disk_details": [{k: v for k, v in disk.items() if k != "slot"} for disk in disks],
        "nic_details": [
            {"mac_address": port.mac_address, **traffic._asdict(), "rx_rate": None, "tx_rate": None}
            for port, traffic in ports
        ],
    }


def flat_diagnostics_view(found: Diagnostics) -> Json:
    """Render the earlier form, which is each driver's own. This follows Nova's for libvirt."""
    guest, activity, ports = found
    view = {"memory": guest.ram * 1024, "memory-rss": activity.memory_mib * 1024}
    view |= {f"cpu{number}_time": time for number, time in enumerate(activity.cpu_nanoseconds)}
    for disk in activity.disks:
        counters = {
            "read": disk.read_bytes,
            "read_req": disk.read_requests,
            "write": disk.write_bytes,
            "write_req": disk.write_requests,
            "errors": -1 if disk.errors_count is None else disk.errors_count,
        }
        view |= {f"disk{disk.slot}_{name}": count for name, count in counters.items()}
    for port, traffic in ports:
        for name, count in traffic._asdict().items():
            view[f"tap{port.id[:11]}_{name.removesuffix('_octets')}"] = count
    return view
