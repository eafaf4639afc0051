from skerry.core.fields import Label, Limit, Positive, Section
from skerry.storage.settings import BackendSettings


class VolumeQuota(Section, frozen=True):
    volumes: Limit = 100
    gigabytes: Limit = 1000


class VolumeSettings(Section, frozen=True):
    max_attempts: Positive = 3  # Pools to try before a create fails.
    quota: VolumeQuota = VolumeQuota()
    backends: dict[Label, BackendSettings] = {}
