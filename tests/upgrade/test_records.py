"""What the release stored opens whole, and the operations that it left pending are finished."""

import json
import re
import shutil
import threading
from contextlib import closing
from datetime import datetime

import pytest

from skerry.cli import backups
from skerry.cli.client import until
from skerry.host import programs
from skerry.node import migrations
from tests.compute.factories import SERVERS, at, make_server, take
from tests.network.factories import NETWORKS, POLICIES
from tests.share.factories import isolated, make_share
from tests.support.cloud import LocalCloud
from tests.upgrade import stored
from tests.volume.factories import make_volume

# Only a node that has joined a cluster writes to these. test_cluster.py fills them.
MAY_BE_EMPTY = ["cluster_keys", "leases"]
# These give the time of the request, or depend on it.
VARYING = re.compile(
    r"(services|availability-zone|os-hosts).* (created_at|updated_at|last-update)$"
    r"| capabilities timestamp$| lag_seconds$"
)
# What the release could not do, and said so.
GAINED = ("security_service_update_support",)
# What the release gave wrongly: Glance's version, and Nova's figures of Neutron's resources.
CORRECTED = re.compile(
    r"^/image/versions versions (id|status)$|^/compute.* absolute \w*(Floating|Security)"
)
# The release numbered a tenant's pools anew in each explanation, so one name meant several.
RENUMBERED = re.compile(r"(pool|host) \d+ \1 \d+")
RAISED_FROM_ZERO = (" backups", " backup_gigabytes", " maxTotalBackups", " maxTotalBackupGigabytes")


def test_the_stored_cloud_is_upgraded(state_dir):
    stored.unpack(state_dir)
    upgrade_and_check(state_dir, json.loads(stored.REPORT.read_text()))


@pytest.mark.slow
def test_every_kind_of_operation_that_the_release_began_is_finished(release, state_dir, tmp_path):
    release.populate(state_dir, file := tmp_path / "report.json")
    report = json.loads(file.read_text())
    assert {each["operation"] for each in report["pending"]} == {*report["operations"]}
    upgrade_and_check(state_dir, report)


@pytest.mark.slow
@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_a_cloud_is_upgraded_and_its_old_backup_restored(
    release, state_dir, tmp_path, database, request
):
    arguments = ["--small"]
    if database == "postgresql":
        url = request.getfixturevalue("postgresql_server").new_database()
        arguments += ["--set", f"database={url}"]
    release.populate(state_dir, file := tmp_path / "report.json", *arguments)
    report = json.loads(file.read_text())
    programs.run(*release.skerry(state_dir, "backup", archive := tmp_path / "backup.tar.gz"))
    data = shutil.copytree(
        state_dir, tmp_path / "data", ignore=shutil.ignore_patterns("skerry.db*")
    )
    upgrade_and_check(state_dir, report)

    # The drivers' data goes back by hand, and the backup replaces the upgraded database.
    for directory in filter(lambda path: path.is_dir(), data.iterdir()):
        shutil.rmtree(state_dir / directory.name)
        shutil.copytree(directory, state_dir / directory.name)
    backups.restore(state_dir, archive)
    upgrade_and_check(state_dir, report)


def upgrade_and_check(state_dir, report):
    assert sorted(report["empty_tables"]) == MAY_BE_EMPTY
    cloud = LocalCloud(state_dir, report["settings"], simulate=True)
    # The release's tokens and messages must not have expired.
    age = cloud.clock.now() - datetime.fromisoformat(report["time"])
    cloud.clock.advance(seconds=-age.total_seconds())
    compared = threading.Event()
    cloud.wrap_step = lambda _operation, _step, work: compared.wait() and work()
    with closing(cloud):
        try:
            cloud.start()
            assert migrations.revision_of(cloud.node.db) == migrations.REVISIONS[-1]
            changed = "\n".join(changed_answers(cloud, report["answers"]))
        finally:
            compared.set()
        until(lambda: not cloud.node.engine.unfinished(), "the pending operations to end", 60)
        assert not changed, changed
        endings = "\n".join(wrong_endings(cloud, report["pending"]))
        assert not endings, endings
        assert cloud.audit().findings == []
        check_derived_rows(cloud)
        use(cloud)
        assert cloud.audit().findings == []


def changed_answers(cloud, answers):
    """Repeat the release's requests, with its tokens, and yield what the replies have lost."""
    assert len(answers) > 200
    for answer in answers:
        reply = cloud.demo.http.get(answer["path"], headers=answer["headers"])
        yield from losses(answer["body"], reply.json(), answer["path"])


def losses(old, new, where):
    """Yield how `new` falls short of `old`. It may have more keys, and more items in a list."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old:
            if key in new:
                yield from losses(old[key], new[key], f"{where} {key}")
            else:
                yield f"{where} lacks {key}"
    elif isinstance(old, list) and isinstance(new, list):
        for item in old:
            candidates = ([*losses(item, each, where)] for each in new)
            yield from min(candidates, key=len, default=[f"{where} lacks {item!r}"])
    elif (where.endswith(GAINED) and (old, new) == (False, True)) or (
        where.endswith(RAISED_FROM_ZERO) and old == 0 < new
    ):
        return
    elif old != new and not (
        VARYING.search(where) or CORRECTED.search(where) or RENUMBERED.fullmatch(f"{old} {new}")
    ):
        yield f"{where} was {old!r} and is {new!r}"


def wrong_endings(cloud, pending):
    for each in pending:
        operation, _ = cloud.node.engine.operations[each["operation"]]
        with cloud.node.db.read() as tx:
            row = operation.lifecycle.table.find(tx, each["id"])
        status, messages = row and row.status, cloud.admin.messages(each["id"])
        if (status, messages) != (each["ends"], each["messages"]) or (row and row.operation_id):
            yield f"{each} ended as {status}, with the messages {messages}"


def check_derived_rows(cloud):
    """Look at what the migrations made of the release's rows, which its requests do not show."""
    admin = at(cloud.admin, "2.80")
    (public,) = admin.get(NETWORKS, name="public")
    assert {
        (x["action"], x["target_tenant"]) for x in admin.get(POLICIES, object_id=public["id"])
    } == {
        ("access_as_shared", "*"),
        ("access_as_external", "*"),
    }
    moves = admin.get("/compute/v2.1/os-migrations")
    assert {each["migration_type"] for each in moves} == {"migration", "resize"}
    assert all(each["project_id"] and each["user_id"] for each in moves)
    flavors = {each["name"] for each in admin.get("/compute/v2.1/flavors", is_public="none")}
    servers = admin.get(f"{SERVERS}/detail", all_tenants=1)
    assert {each["flavor"]["original_name"] for each in servers} <= flavors
    assert len(admin.get("/identity/v3/roles", name="service")["roles"]) == 1


def use(cloud):
    """Resume the release's suspended server, and make new resources beside the old ones."""
    (server,) = cloud.admin.get(SERVERS, all_tenants=1, name="asleep")
    assert take(cloud.admin, f"{SERVERS}/{server['id']}", "resume") == "ACTIVE"
    make_server(cloud.demo)
    make_volume(cloud.demo)
    make_share(cloud.demo, **isolated(cloud.demo))
