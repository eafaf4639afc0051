"""The check that several verbs of groups and group snapshots share."""

from skerry.core.errors import Invalid
from skerry.volume.tables import Group, GroupSnapshot


def require_available(record: Group | GroupSnapshot) -> None:
    if record.status != "available":
        noun = "Group" if isinstance(record, Group) else "Group snapshot"
        raise Invalid(f"{noun} {record.id} is {record.status}, and must be available.")
