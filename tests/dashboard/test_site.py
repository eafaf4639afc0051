"""The administrator's pages of pools and nodes, and adopting a file server."""

from datetime import timedelta

import pytest
from playwright.sync_api import expect

from skerry.cli import loading
from skerry.core.fields import GIB
from skerry.node.usage.tables import SERIES, Sample, Series
from tests.cluster.conftest import database, new_node, pair  # noqa: F401
from tests.cluster.nodes import slow_down
from tests.compute import factories as compute
from tests.dashboard.accessibility import assert_accessible
from tests.dashboard.browsing import Typist, administrator
from tests.share import factories as shares
from tests.share.conftest import machine  # noqa: F401
from tests.support.scenarios import id_in
from tests.volume import factories as volumes


@pytest.fixture
def store_use(served):
    """Return a function that gives a series one sample a day, in GiB, and returns today."""
    stored = set()

    def store(series_id, amounts):
        stored.add(series_id)
        with cloud.db.write() as tx:
            days = (tx.now - timedelta(days=age) for age in reversed(range(len(amounts))))
            samples = [Sample(at, gib * GIB) for at, gib in zip(days, amounts, strict=True)]
            SERIES.delete_all(tx, id=series_id)
            SERIES.insert(tx, Series(id=series_id, samples=samples))
            return tx.now

    with loading.opened(served.state, served.state.settings()) as cloud:
        yield store
        with cloud.db.write() as tx:
            SERIES.delete_all(tx, id=stored)


@pytest.fixture
def operator(browser):
    """Return a function that signs the first administrator in to a cloud of the test's own."""
    people = []

    def sign_in(skerry):
        people.append(Typist(browser, administrator(skerry)))
        return people[-1].sign_in()

    yield sign_in
    for person in people:
        person.close()
        assert person.mishaps == []


def test_pools_and_shares_have_plots_and_honest_forecasts(admin_typist, member, store_use):
    person, share = admin_typist, id_in(shares.make_share(member.api, size=100))
    today = store_use("volume alpha#pool1", range(6100, 9001, 100))
    store_use("volume beta#pool1", [40, 70, 90, 60, 50, 30, 30])
    store_use("share gamma#pool1", [1, 2])
    day = today + timedelta(days=10)
    full = f"It grows by 100 GiB a day, and at that rate would be full on {day.day} {day:%B %Y}."
    person.open("/")
    expect(person.page.locator("#filling")).to_have_text(
        f"Volume pool alpha#pool1: {full} See the pools"
    )
    person.press("See the pools")
    expect(person.panel("Volume pool alpha#pool1")).to_contain_text("9,000 GiB of 10,000 GiB")
    expect(person.panel("Volume pool beta#pool1")).to_contain_text("Its use is not growing.")
    expect(person.panel("Share pool gamma#pool1")).to_contain_text("There is no forecast yet")
    assert member.open("/pools").status == 403

    member.open(f"/shares/{share}")
    expect(member.panel("Use over time")).to_have_count(0)
    store_use(share, [0, 25, 50])
    plot = member.panel("Use over time").get_by_role("img", name="Use went from 0 bytes on")
    expect(plot.locator("polyline")).to_have_attribute("points", "0.0,100.0 50.0,60.94 100.0,21.88")
    assert_accessible(member.page)


def test_a_node_that_runs_alone_says_why_it_cannot_be_drained(admin_typist, member):
    admin_typist.go_to("Nodes and pools")
    admin_typist.press("skerry")
    expect(admin_typist.why_not("Drain")).to_contain_text("This node runs alone")
    expect(admin_typist.row("host2")).to_contain_text("Up")
    assert [member.open(path).status for path in ("/nodes", "/adopt")] == [403, 403]


@pytest.mark.slow
def test_a_drain_shows_its_progress_and_what_stays(pair, operator):  # noqa: F811
    n1, n2 = pair
    compute.make_server(n1.admin, name="web", availability_zone=":n1@host1")
    volumes.make_volume(n1.admin, name="pinned", availability_zone="az1")
    slow_down(n1, "compute.migrate", 600, times=1)
    person = operator(n2)
    person.open("/nodes/n1")
    person.do("Drain")
    expect(person.page.locator("#progress")).to_contain_text("Draining: 0 of 2 done")
    n1.admin.clear_faults()
    person.sees("Partly drained")
    expect(person.page.locator("#progress")).to_contain_text("1 of 2 could not be moved.")
    expect(person.row("web")).to_contain_text("n2@host1")
    expect(person.row("pinned")).to_contain_text("not in zone az1")
    assert_accessible(person.page)
    person.do("Try again", {"Move to another zone what cannot stay in its own": True})
    person.sees("Drained")
    person.do("End drain")
    person.sees("Up")
    volumes.make_volume(n1.admin, availability_zone="az1")


@pytest.mark.slow
def test_a_real_file_server_is_adopted_step_by_step(machine, start_skerry, operator):  # noqa: F811
    exports = "/data/a 10.1.0.0/24(rw) *.example(ro)\n/data/b *(ro)\n/data/gone *(ro)\n"
    machine.serve("/data/a", "/data/b", "/data/gone", exports=exports)
    machine.run("rmdir /data/gone; fallocate -l 12M /data/a/file")
    settings = [*machine.settings(servers=True), "usage_interval=2"]
    person = operator(start_skerry(*(word for each in settings for word in ("--set", each))))
    person.go_to("Adopt a file server")
    person.submit("Look at it", {"Host name": "-oops"})
    expect(person.field("Host name").get_by_role("alert")).to_contain_text("-oops")
    person.submit("Look at it", {"Host name": "filer"})
    expect(person.row("/data/a")).to_contain_text("rule: ip 10.1.0.0/24 (rw)")
    expect(person.row("/data/a")).to_contain_text("kept, without a rule: *.example (ro)")
    expect(person.row("/data/gone")).to_contain_text("Would be refused")
    expect(person.row("/data/gone").get_by_role("checkbox")).to_be_disabled()
    assert person.api.get(shares.SHARE_SERVERS) == []

    person.row("/data/b").get_by_role("checkbox").press("Space")
    person.press("Adopt")
    expect(person.row("/data/a")).to_contain_text("Adopted")
    (share,) = person.api.get(shares.SHARES)
    person.press("Look at it again")
    expect(person.row("/data/a")).to_contain_text("Adopted")
    expect(person.row("/data/b")).to_contain_text("Can be adopted")
    person.open(f"/shares/{share['id']}")
    expect(person.row("10.1.0.0/24")).to_contain_text("Active")
    expect(person.panel("Use over time")).to_contain_text("12 MiB of 1 GiB")
    assert machine.exported()["/data/a"] == {"10.1.0.0/24": "rw", "*.example": "ro"}
