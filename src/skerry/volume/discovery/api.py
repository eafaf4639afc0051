"""The routes that list the API's versions, extensions and resource filters."""

from typing import Any

from skerry.core.fields import Json
from skerry.http import discovery
from skerry.http.call import Call
from skerry.http.filters import Versioned
from skerry.http.listing import Listing
from skerry.http.policy import ANYONE, READER
from skerry.http.routes import Routes
from skerry.http.times import to_second
from skerry.storage.api import messages
from skerry.volume import microversions as mv
from skerry.volume.api_common import VolumeCall
from skerry.volume.attachments import api as attachments
from skerry.volume.backups import api as backups
from skerry.volume.group_snapshots import api as group_snapshots
from skerry.volume.groups import api as groups
from skerry.volume.snapshots import api as snapshots
from skerry.volume.volumes import api as volumes

version_routes = Routes()
routes = Routes("/v3")

_EXTENSIONS = {
    "backups": "Backups",
    "capabilities": "Capabilities",
    "encryption": "VolumeTypeEncryption",
    "os-admin-actions": "AdminActions",
    "os-availability-zone": "AvailabilityZones",
    "os-extended-services": "ExtendedServices",
    "os-extended-snapshot-attributes": "ExtendedSnapshotAttributes",
    "os-hosts": "Hosts",
    "os-quota-class-sets": "QuotaClasses",
    "os-quota-sets": "Quotas",
    "os-services": "Services",
    "os-snapshot-actions": "SnapshotActions",
    "os-snapshot-manage": "SnapshotManage",
    "os-snapshot-unmanage": "SnapshotUnmanage",
    "os-types-extra-specs": "TypesExtraSpecs",
    "os-types-manage": "TypesManage",
    "os-used-limits": "UsedLimits",
    "os-vol-host-attr": "VolumeHostAttribute",
    "os-vol-image-meta": "VolumeImageMetadata",
    "os-vol-mig-status-attr": "VolumeMigStatusAttribute",
    "os-vol-tenant-attr": "VolumeTenantAttribute",
    "os-volume-actions": "VolumeActions",
    "os-volume-encryption-metadata": "VolumeEncryptionMetadata",
    "os-volume-manage": "VolumeManage",
    "os-volume-transfer": "VolumeTransfer",
    "os-volume-type-access": "VolumeTypeAccess",
    "os-volume-unmanage": "VolumeUnmanage",
    "OS-SCH-HNT": "SchedulerHints",
    "qos-specs": "Qos_specs_manage",
    "scheduler-stats": "Scheduler_stats",
}
_LISTINGS: dict[str, Listing[Any]] = {
    "volume": volumes.LISTING,
    "snapshot": snapshots.LISTING,
    "backup": backups.LISTING,
    "group": groups.LISTING,
    "group_snapshot": group_snapshots.LISTING,
    "attachment": attachments.LISTING,
    "message": messages.LISTING,
}


@version_routes.get("/", allow=ANYONE, status=300)
@version_routes.get("/v3", allow=ANYONE)
def index_versions(call: Call[object]) -> Json:
    version = discovery.version(call, "v3.0", "/v3", mv.VERSIONS)
    return {"versions": [version | discovery.media_types("openstack.volume+json;version=3")]}


@routes.get("/extensions", allow=READER)
def index_extensions(call: VolumeCall) -> Json:
    common = {"description": "", "links": [], "updated": to_second(call.tx.now)}
    return {"extensions": [{"alias": k, "name": name, **common} for k, name in _EXTENSIONS.items()]}


@routes.get("/resource_filters", since=mv.RESOURCE_FILTERS, allow=READER)
def index_filters(call: VolumeCall) -> Json:
    rows: list[Json] = [
        {"resource": name, "filters": _unversioned_filters(listing)}
        for name, listing in _LISTINGS.items()
    ]
    return {"resource_filters": call.query.matching(rows, "resource")}


def _unversioned_filters(listing: Listing[Any]) -> list[str]:
    others = (name for name, each in listing.filters.items() if not isinstance(each, Versioned))
    return sorted({*listing.columns, *listing.aliases, *others})
