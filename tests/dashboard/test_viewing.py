"""A page makes dry runs of the requests that it offers, and none of them may leave a trace."""

import pytest
import sqlalchemy as sa

from tests.dashboard import showcase
from tests.dashboard.plain_http import Visitor

CONSOLES = ("/screen", "/serial")  # Opening one issues its token.
PERSONAL = ("/key-pairs/", "/credentials/")


def is_sound(page, role):
    """A page may be refused as a whole, but not for one of the requests that it makes."""
    if role == "admin" and not any(each in page.url.path for each in PERSONAL):
        return page.status_code == 200
    refusals = {403: "Your roles on this project do not allow", 404: "deleted"}
    return page.status_code == 200 or refusals.get(page.status_code, "\0") in page.text


def rows(cloud):
    with cloud.node.db.read() as tx:
        names = sa.inspect(tx.connection).get_table_names()
        everything = (sa.select(sa.text("*")).select_from(sa.table(name)) for name in names)
        return {
            name: sorted(map(repr, tx.execute(query)))
            for name, query in zip(names, everything, strict=True)
        }


def files(cloud):
    found = (each for each in cloud.state.path.rglob("*") if ".db" not in each.name)
    return {each: each.lstat().st_mtime_ns for each in found if each != cloud.state.path}


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    "cloud_on_each_database",
    ["sqlite", pytest.param("postgresql", marks=pytest.mark.extended)],
    indirect=True,
)
def test_every_role_opens_every_page_and_nothing_changes(
    cloud_on_each_database, monkeypatch, caplog
):
    cloud = cloud_on_each_database
    ids = showcase.populate(cloud.demo, cloud.admin, run_schedules=cloud.run_periodic)
    pages = [each for each in showcase.every_page(ids) if not each.endswith(CONSOLES)]
    pages.append(f"/volume-backups/{ids['volume-backups']}/restore?into=existing")
    users = {role: cloud.new_user(role, cloud.demo.project_id) for role in ("reader", "manager")}
    users |= {"member": cloud.demo, "admin": cloud.admin}
    assert cloud.admin.project_id != cloud.demo.project_id
    Visitor(cloud.admin).get("/security-groups")  # As in Neutron, a list makes the default group.
    cloud.settle()
    calls = set()
    monkeypatch.setattr(cloud.faults, "apply_fault", lambda call, _: calls.add(call))
    before = rows(cloud) | files(cloud)
    broken = {
        (role, path): page.status_code
        for role, user in users.items()
        for path in pages
        if not is_sound(page := Visitor(user).get(path), role)
    }
    cloud.settle()
    after = rows(cloud) | files(cloud)
    changed = {key for key in before | after if before.get(key) != after.get(key)}
    errors = [each.getMessage() for each in caplog.records if each.levelname == "ERROR"]
    assert (changed, calls, broken, errors) == (set(), set(), {}, [])
