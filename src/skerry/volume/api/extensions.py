"""What clients ask to learn which calls and filters there are."""

from typing import Any

from skerry.core.fields import Json
from skerry.http.filters import Versioned
from skerry.http.listing import Listing
from skerry.http.routes import READER, Routes
from skerry.http.times import to_second
from skerry.storage.api import messages
from skerry.volume import microversions as mv
from skerry.volume.api import attachments, group_snapshots, groups, snapshots, volumes
from skerry.volume.api.common import VolumeCall

routes = Routes("/v3")

_EXTENSIONS = {
    "os-admin-actions": "AdminActions",
    "os-availability-zone": "AvailabilityZones",
    "os-hosts": "Hosts",
    "os-quota-class-sets": "QuotaClasses",
    "os-quota-sets": "Quotas",
    "os-services": "Services",
    "os-snapshot-manage": "SnapshotManage",
    "os-types-extra-specs": "TypesExtraSpecs",
    "os-volume-actions": "VolumeActions",
    "os-volume-manage": "VolumeManage",
    "os-volume-transfer": "VolumeTransfer",
    "os-volume-type-access": "VolumeTypeAccess",
    "OS-SCH-HNT": "SchedulerHints",
    "qos-specs": "Qos_specs_manage",
    "scheduler-stats": "Scheduler_stats",
}
_FILTERED: dict[str, Listing[Any]] = {
    "volume": volumes.LISTING,
    "snapshot": snapshots.LISTING,
    "group": groups.LISTING,
    "group_snapshot": group_snapshots.LISTING,
    "attachment": attachments.LISTING,
    "message": messages.LISTING,
}


@routes.get("/extensions", allow=READER)
def index_extensions(call: VolumeCall) -> Json:
    alike = {"description": "", "links": [], "updated": to_second(call.tx.now)}
    return {"extensions": [{"alias": k, "name": name, **alike} for k, name in _EXTENSIONS.items()]}


@routes.get("/resource_filters", since=mv.V3_33, allow=READER)
def index_filters(call: VolumeCall) -> Json:
    rows: list[Json] = [
        {"resource": name, "filters": sorted({*each.columns, *each.aliases, *_unversioned(each)})}
        for name, each in _FILTERED.items()
    ]
    return {"resource_filters": [row for row in rows if call.query.admits(row, "resource")]}


def _unversioned(listing: Listing[Any]) -> list[str]:
    return [name for name, each in listing.filters.items() if not isinstance(each, Versioned)]
