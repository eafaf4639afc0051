"""The base class of the volume service and the share service."""

from dataclasses import dataclass, field
from typing import Generic, TypeVar

from skerry.backup.service import BackupService
from skerry.cluster.cluster import Cluster
from skerry.core.quota import Quota
from skerry.core.service import Service
from skerry.storage.driver import StorageDriver
from skerry.storage.pools import Pools

D = TypeVar("D", bound=StorageDriver, covariant=True)


@dataclass(frozen=True)
class StorageService(Service, Generic[D]):
    cluster: Cluster
    quota: Quota
    pools: Pools[D]
    backups: BackupService = field(kw_only=True)
