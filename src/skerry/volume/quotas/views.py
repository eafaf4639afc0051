"""A project's quotas and usage as the JSON of `/limits`."""

from collections.abc import Mapping

from skerry.core.fields import Json

_LIMIT_AND_USAGE_FIELDS = {
    "volumes": ("maxTotalVolumes", "totalVolumesUsed"),
    "gigabytes": ("maxTotalVolumeGigabytes", "totalGigabytesUsed"),
    "snapshots": ("maxTotalSnapshots", "totalSnapshotsUsed"),
    "backups": ("maxTotalBackups", "totalBackupsUsed"),
    "backup_gigabytes": ("maxTotalBackupGigabytes", "totalBackupGigabytesUsed"),
}


def absolute_limits(limits: Mapping[str, int], usage: Mapping[str, int]) -> Json:
    view: Json = {}
    for name, (limit_field, usage_field) in _LIMIT_AND_USAGE_FIELDS.items():
        view |= {limit_field: limits[name], usage_field: usage[name]}
    return view
