"""What schedules work with."""

from dataclasses import dataclass

from skerry.backup.service import BackupService
from skerry.core.operations import Job
from skerry.core.service import Service
from skerry.image.service import ImageService
from skerry.schedule.tables import Schedule
from skerry.share.service import ShareService
from skerry.volume.service import VolumeService


@dataclass(frozen=True)
class ScheduleService(Service):
    backups: BackupService
    images: ImageService
    volumes: VolumeService
    shares: ShareService


ScheduleJob = Job[ScheduleService, Schedule]
