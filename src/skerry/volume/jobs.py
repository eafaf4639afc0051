"""The type of the job that each resource's operations and steps are given."""

from skerry.core.operations import Job
from skerry.volume.service import VolumeService
from skerry.volume.tables import Attachment, Backup, Group, GroupSnapshot, Replica, Snapshot, Volume

VolumeJob = Job[VolumeService, Volume]
SnapshotJob = Job[VolumeService, Snapshot]
ReplicaJob = Job[VolumeService, Replica]
AttachmentJob = Job[VolumeService, Attachment]
GroupJob = Job[VolumeService, Group]
GroupSnapshotJob = Job[VolumeService, GroupSnapshot]
BackupJob = Job[VolumeService, Backup]
