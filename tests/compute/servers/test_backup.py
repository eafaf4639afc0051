"""Rotating a server's backups."""

from tests.compute.factories import make_server, take
from tests.image.factories import IMAGES
from tests.support.scenarios import id_in


def test_backups_rotate_within_their_type(cloud):
    server, other = make_server(cloud.demo), make_server(cloud.demo)
    take(
        cloud.demo, other, "createBackup", {"name": "other", "backup_type": "daily", "rotation": 1}
    )
    for name, kind in {"1": "daily", "2": "weekly", "3": "daily", "4": "daily"}.items():
        take(cloud.demo, server, "createBackup", {"name": name, "backup_type": kind, "rotation": 2})
    backups = cloud.demo.get(IMAGES, image_type="backup", sort="created_at:asc")["images"]
    assert [image["name"] for image in backups] == ["other", "2", "3", "4"]
    assert (backups[1]["instance_uuid"], backups[1]["min_disk"]) == (id_in(server), 1)
    make_server(cloud.demo, imageRef=backups[1]["id"])
