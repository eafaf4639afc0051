"""Searching, sorting and paging, in lists and in pickers."""

import psutil
import pytest
from msgspec import structs
from playwright.sync_api import expect

from skerry.core.clock import Clock
from skerry.core.database import Database
from skerry.core.table import new_id
from skerry.dashboard.pages import KINDS
from skerry.dashboard.tables import PAGE_SIZE, PANEL_SIZE
from skerry.share.tables import SHARES
from tests.network.factories import GROUPS
from tests.share import factories as shares
from tests.support.scenarios import id_in

MANY = 10_000


def names(person):
    return person.page.locator("tbody th").all_inner_texts()


def search(person, text, within=None):
    person.type((within or person.page).get_by_role("searchbox"), text)
    person.press("Search", within)


def test_a_list_is_searched_sorted_and_paged(typist):
    made = [f"{'Ww'[n % 2]}all {n:02}" for n in range(PAGE_SIZE + 1)]
    typist.api.post(GROUPS, security_groups=[{"name": name} for name in made])
    typist.go_to("Security groups")
    search(typist, "WALL ")
    typist.press("Name")
    assert names(typist) == made[:PAGE_SIZE]
    typist.press("Name")
    expect(typist.page.locator("[aria-sort=descending]")).to_contain_text("Name")
    typist.press("Next page")
    assert names(typist) == made[:1]
    expect(typist.page.locator(".paging")).to_contain_text("51 to 51 of 51")
    typist.press("Previous page")
    assert names(typist) == made[:0:-1]
    search(typist, "100%_")
    expect(typist.page.locator("#list")).to_contain_text("Nothing matches")


def test_a_page_whose_last_row_is_deleted_gives_way_to_the_one_before(member):
    wanted = [{"name": f"wall{n:02}"} for n in range(PAGE_SIZE + 1)]
    last = member.api.post(GROUPS, security_groups=wanted)[-1]
    member.open("/security-groups?q=wall&sort=name&page=2")
    member.api.request("DELETE", f"{GROUPS}/{last['id']}")
    expect(member.page.locator("tbody tr")).to_have_count(PAGE_SIZE)
    expect(member.page.locator("#offline")).to_be_hidden()


def test_a_panel_has_pages_and_a_search_of_its_own(member):
    share = shares.make_share(member.api)
    for number in range(PANEL_SIZE + 1):
        shares.request_rule(member.api, share, f"10.0.0.{number}")
    member.open(f"/shares/{id_in(share)}")
    rules = member.panel("Access rules")
    member.press("Next page", rules)
    expect(rules.locator("tbody th")).to_have_text([f"10.0.0.{PANEL_SIZE}"])
    search(member, ".0.3", rules)
    expect(rules.locator("tbody th")).to_have_text(["10.0.0.3"])


def test_every_list_can_be_searched_and_sorted_by_what_it_offers(admin):
    for kind in (each for each in KINDS.values() if each.about):
        for key in kind.sorts.values():
            path = f"/{kind.slug}?q=a&all_tenants=1&sort=-{key}"
            assert admin.page.request.get(admin.base + path).status == 200, path


@pytest.fixture
def crowded(served, member):
    """A member whose project has so many shares that it would take minutes to ask for them."""
    needle = shares.make_share(member.api, name="needle", availability_zone="az2")
    db = Database(served.state.database, Clock())
    with db.write() as tx:
        unplaced = {"status": "error", "pool": None, "share_server_id": None}
        model = structs.replace(SHARES.get(tx, id_in(needle)), **unplaced)
        for number in range(MANY):
            ids = {"id": new_id(), "instance_id": new_id()}
            SHARES.insert(tx, structs.replace(model, name=f"hay {number:05}", **ids))
    yield member
    with db.write() as tx:
        for share in SHARES.all(tx, project_id=member.api.project_id, status="error"):
            SHARES.delete(tx, share)
    db.close()


def test_lists_and_pickers_are_quick_at_ten_thousand_rows(crowded, served, root):
    limits = {"shares": -1, "gigabytes": -1}
    root.put(f"/share/v2/quota-sets/{crowded.api.project_id}", quota_set=limits)
    skerry = psutil.Process(served.pid)
    for path in ("/shares?sort=name&page=200", "/shares?q=09999", "/shares/new"):
        before = sum(skerry.cpu_times()[:2])
        crowded.open(path)
        assert sum(skerry.cpu_times()[:2]) - before < 1, path
    assert crowded.page.locator("form[data-form] input:enabled").count() < 25
    expect(crowded.field("Same host as")).to_contain_text("The first 6 of 10,001")
    crowded.fill({"Same host as": "needle"})
    crowded.type(crowded.field("Same host as").get_by_role("searchbox"), "hay 00")
    expect(crowded.field("Same host as")).to_contain_text("The first 6 of 1,000")
    crowded.submit("Create share")
    expect(crowded.fact("Same host as")).to_have_text("needle")
    expect(crowded.fact("Zone")).to_have_text("az2")
