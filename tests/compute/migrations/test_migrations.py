"""The list of migrations."""

from itertools import pairwise

import pytest

from tests.compute.factories import live_migrate, make_server, take
from tests.compute.helpers import MIGRATIONS
from tests.support.scenarios import id_in


@pytest.fixture
def server(cloud):
    """It has been resized, migrated and live-migrated, in this order."""
    take(cloud.demo, path := make_server(cloud.demo), "resize", {"flavorRef": "1"})
    take(cloud.demo, path, "confirmResize")
    take(cloud.admin, path, "migrate")
    take(cloud.admin, path, "revertResize")
    live_migrate(cloud.admin, path)
    return path


def listed(user, query="", version="2.80"):
    return user.send("GET", f"{MIGRATIONS}?{query}", version).json()


def kinds(user, query="", version="2.80"):
    return [each["migration_type"] for each in listed(user, query, version)["migrations"]]


def test_each_version_adds_its_fields(cloud, server):
    fields = [
        set(listed(cloud.admin, "", v)["migrations"][0]) for v in ("2.22", "2.58", "2.79", "2.80")
    ]
    added = [later - earlier for earlier, later in pairwise(fields)]
    assert added == [{"migration_type"}, {"uuid"}, {"user_id", "project_id"}]


@pytest.mark.parametrize("version", ["2.23", "2.80"])
def test_filters(cloud, server, version):
    everything = ["live-migration", "migration", "resize"]
    for query, expected in {
        f"instance_uuid={id_in(server)}&hidden=false": everything,
        "instance_uuid=other": [],
        "hidden=true": [],
        "migration_type=resize": ["resize"],
        "status=reverted&status=completed": everything[:2],
        "host=nowhere": [],
        f"project_id={cloud.demo.project_id}": ["resize"],
    }.items():
        assert kinds(cloud.admin, query, version) == expected, query


def test_pages_and_times(cloud, server):
    page = listed(cloud.admin, "limit=2", "2.59")
    live, cold = page["migrations"]
    assert page["migrations_links"][0]["href"].endswith(f"marker={cold['uuid']}")
    assert kinds(cloud.admin, f"marker={cold['uuid']}") == ["resize"]
    assert len(kinds(cloud.admin, "limit=2", "2.58")) == 3
    assert kinds(cloud.admin, f"changes-since={live['created_at']}") == ["live-migration"]
    assert kinds(cloud.admin, f"changes-before={live['created_at']}") == ["migration", "resize"]
    for query, version in {
        "marker=none": "2.59",
        "colour=red": "2.59",
        "changes-since=yesterday": "2.59",
        "changes-before=2030-01-01": "2.65",
        "changes-before=2030-01-01&changes-since=2031-01-01": "2.66",
        "user_id=any": "2.79",
    }.items():
        cloud.admin.refused(400, "GET", f"{MIGRATIONS}?{query}", version)


def test_a_manager_sees_only_the_projects_own_and_no_host(cloud, server):
    manager = cloud.new_user("manager", cloud.demo.project_id)
    (own,) = listed(manager, query := f"project_id={manager.project_id}")["migrations"]
    assert (own["migration_type"], own["source_compute"]) == ("resize", None)
    for forbidden in ("", f"project_id={cloud.admin.project_id}", f"{query}&host=host1"):
        manager.refused(403, "GET", f"{MIGRATIONS}?{forbidden}", "2.80")
