"""The reference says what the code does, links lead somewhere, and the tutorial works."""

import re

import pytest
from msgspec import inspect

from skerry.core.fields import Section
from skerry.reference import pages, settings
from tests.support import manual
from tests.support.manual import ROOT


@pytest.fixture(scope="module")
def reference():
    return pages.render()


def test_the_reference_is_current(reference):
    committed = {page.name: page.read_text("utf-8") for page in ROOT.glob("docs/reference/*")}
    stale = {name for name, _ in committed.items() ^ reference.items()}
    assert not stale, "Run scripts/reference."


@pytest.mark.parametrize(
    ("page", "route", "said"),
    [
        ("volume", "`POST /volumes`", "`volume`: *NewVolume*; `OS-SCH-HNT:scheduler_hints`"),
        ("volume", "`DELETE /volumes/{volume_id}`", "| 202 | `cascade`, `force` (from 3.23) |"),
        ("volume", "`POST /cgsnapshots`", "| refused |"),
        ("share", "`GET /shares`", "*share list*, `all_tenants`, `availability_zone`, `is_public`"),
        ("share", "`POST /shares/manage`", "| from 2.7 | admin | 200, 202 |"),
        ("compute", "`GET /servers`", "`ip`, `ip6`"),
        ("network", "`GET /ports`", "*port list*, `binding:host_id`, `binding:vif_type`"),
        ("network", "`GET /ports`", "`fields`, `fixed_ips`"),
        ("identity", "`GET /services/{service_id}`", "| observer | 200 |"),
    ],
)
def test_a_route_shows_what_its_handler_reads_and_answers(reference, page, route, said):
    (row,) = [line for line in reference[f"{page}-api.md"].splitlines() if route in line]
    assert said in row


class Unexplained(Section, frozen=True):
    known: int = 1
    """It has a meaning."""
    unknown: int = 2


def test_a_setting_needs_a_meaning():
    with pytest.raises(ValueError, match="setting unknown needs"):
        list(settings.section(inspect.type_info(Unexplained)))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*.md")]:
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text("utf-8")):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []


@pytest.mark.extended
@pytest.mark.timeout(2400)
def test_the_tutorial_runs_as_written(real_skerry, cloud_image, tmp_path):
    """The fixtures stand in for its first two blocks: Skerry, the client and the image."""
    (tmp_path / "debian.qcow2").symlink_to(cloud_image)
    printed = manual.run(real_skerry, "skerry", manual.blocks("docs/tutorial.md")[2:], tmp_path)
    for said in ("Hello from web", "The guest shut down cleanly", "Findings: none"):
        assert said in printed


def test_every_source_file_that_the_manual_names_exists():
    roots = [ROOT, ROOT / "src/skerry"]
    tops = {each.name for each in roots[1].iterdir()} | {"tests"}
    missing = []
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for path in re.findall(r"`([a-z_]+/[a-z_0-9/]*\.py)`", page.read_text("utf-8")):
            if path.split("/")[0] in tops and not any((root / path).exists() for root in roots):
                missing.append(f"{page.name}: {path}")
    assert missing == []
