"""The extra specs that Nova defines, with the values that each can have.

A flavor may have any of them. Whether a server can get it is decided in `hardware/properties.py`.
"""

import re
from collections.abc import Mapping

from skerry.core.errors import Invalid

_ANY, _INTEGER, _COUNT, _POSITIVE = ".*", r"-?\d+", r"\d+", r"0*[1-9]\d*"
_FLAG = "(?i:1|t|true|on|y|yes|0|f|false|off|n|no)"
_CPUS = r"\^?\d+(-\d+)?(,\^?\d+(-\d+)?)*"
_GROUP, _CONSTANT = r"([\w-]{1,64})?", "[A-Z0-9_]+"
_SHARED = "quota:(cpu|memory|disk_io|vif)"

# Regular expressions for the names, each with one for their values.
_VALUES = {
    "accel:device_profile|(aggregate_instance_extra_specs|capabilities):.+": _ANY,
    "vmware:(hw_version|storage_policy)": _ANY,
    "hw:(boot_menu|cpu_realtime|ephemeral_encryption|locked_memory|mem_encryption|pmu)": _FLAG,
    "hw:(vif_multiqueue_enabled|virtio_packed_ring)|(hw:)?hide_hypervisor_id|hw_rng:allowed": _FLAG,
    r"hw:(cpu_(max_)?(sockets|cores|threads)|numa_nodes|numa_mem\.\d+)": _POSITIVE,
    r"hw:(cpu_(realtime|dedicated)_mask|numa_cpus\.\d+)": _CPUS,
    "hw:serial_port_count|hw_rng:rate_(bytes|period)|hw_video:ram_max_mb": _COUNT,
    "hw:cpu_policy": "dedicated|shared|mixed",
    "hw:cpu_thread_policy": "prefer|isolate|require",
    "hw:emulator_threads_policy": "isolate|share",
    "hw:ephemeral_encryption_format": "luks|luksv2|plain",
    "hw:mem_encryption_model": "amd-sev|amd-sev-es|amd-sev-snp",
    "hw:mem_page_size": r"large|small|any|\d+([kKMGT]i?)?(b|bit|B)?",
    "hw:pci_numa_affinity_policy": "required|preferred|legacy|socket",
    "hw:pmem": r"\w+(,\w+)*",
    "hw:redirected_usb_ports": r"\d|1[0-5]",
    "hw:sound_model": "sb16|es1370|pcspk|ac97|ich6|ich9|usb|virtio",
    "hw:tpm_model": "tpm-tis|tpm-crb",
    "hw:tpm_secret_security": "user|host|deployment",
    "hw:tpm_version": r"1\.2|2\.0",
    "hw:usb_model": "none|qemu-xhci|nec-xhci",
    "hw:viommu_model": "intel|smmuv3|virtio|auto",
    "hw:watchdog_action": "none|pause|poweroff|reset|disabled",
    "group_policy": "isolate|none",
    "os:secure_boot": "disabled|required|optional",
    "pci_passthrough:alias": r"[^:]+:\d+(,[^:]+:\d+)*",
    f"quota:cpu_(shares|period)|{_SHARED}_(limit|shares_share)": _COUNT,
    "quota:disk_(read|write|total)_(bytes|iops)_sec": _COUNT,
    "quota:vif_(inbound|outbound)_(average|peak|burst)": _COUNT,
    f"quota:cpu_quota|{_SHARED}_reservation|resources{_GROUP}:{_CONSTANT}": _INTEGER,
    f"{_SHARED}_shares_level": "custom|high|normal|low",
    f"trait{_GROUP}:{_CONSTANT}": "required|forbidden",
}
_NAMESPACES = re.compile(
    rf"(accel|hw|hw_rng|hw_video|os|pci_passthrough|quota|vmware|(resources|trait){_GROUP}):"
)


def validate_extra_specs(specs: Mapping[str, object]) -> None:
    """Refuse an unknown name in one of Nova's namespaces, and a value that a name cannot have."""
    for name, value in specs.items():
        allowed = next((_VALUES[each] for each in _VALUES if re.fullmatch(each, name)), None)
        if allowed is None and _NAMESPACES.match(name):
            raise Invalid(f"There is no extra spec '{name}'.")
        if allowed and not re.fullmatch(allowed, str(value), re.DOTALL):
            raise Invalid(f"The extra spec '{name}' cannot be '{value}'. It must match {allowed}.")
