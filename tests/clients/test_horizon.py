"""Horizon with manila-ui opens every panel that it offers, in Chromium."""

import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from skerry.cli.client import until
from tests.dashboard.browsing import chromium
from tests.support import routes
from tests.support.clients import User
from tests.volume.factories import ATTACHMENTS, latest

pytestmark = [pytest.mark.extended, pytest.mark.timeout(3600)]
# This form fails in Horizon 27 itself, which reads the wrong part of Neutron's quota.
_IS_PAGE = re.compile("(?!.*/update_quotas/)http://[^#]*$").match
# As whole pages, these include templates that Horizon lacks. A click opens them as dialogs.
_IS_ONLY_DIALOG = re.compile("/admin/(volume_groups/.*/delete|rbac_policies/.*/update)").search
SCRIPT = Path(__file__).parents[2] / "scripts/horizon"


@contextmanager
def horizon(identity_url, log):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with log.open("w") as file:
        child = subprocess.Popen([SCRIPT, identity_url, str(port)], stdout=file, stderr=file)

    def listens():
        assert child.poll() is None, log.read_text()
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    try:
        until(listens, "Horizon", 1500)
        yield f"http://127.0.0.1:{port}"
    finally:
        child.kill()
        child.wait()


def faults_of(page, url):
    """Open a page, and return the errors that it shows and the requests that failed."""
    if _IS_ONLY_DIALOG(url):
        reply = page.request.get(url, headers={"X-Requested-With": "XMLHttpRequest"})
        return [] if "<form" in reply.text() else [f"{url}: {reply.status}, and no form"]
    faults = []

    def note(reply):
        if reply.status >= 400 and "/static/" not in reply.url:
            faults.append(f"{reply.status} from {reply.url}")

    page.on("response", note)
    page.goto(url, wait_until="networkidle")
    page.remove_listener("response", note)
    faults += page.locator(".messages .alert-danger, .messages .alert-warning").all_inner_texts()
    return [f"{url}: {' '.join(fault.split())}" for fault in faults]


def links(page, selector):
    return list(dict.fromkeys(page.eval_on_selector_all(selector, "all => all.map(a => a.href)")))


def visit_panels(page, origin, auth):
    """Return the panels, and the faults in each, in its forms and in its first row's page."""
    page.goto(f"{origin}/auth/login/")
    page.fill("#id_username", auth["username"])
    page.fill("#id_password", auth["password"])
    page.click("#loginBtn")
    page.wait_for_url(re.compile("/(project|identity|admin)/"))
    panels, faults = links(page, "#sidebar a.openstack-panel"), []
    for panel in panels:
        faults += faults_of(page, panel)
        forms = links(page, ".table_actions a.ajax-modal, tbody tr:first-child a.ajax-modal")
        rows = links(page, "tbody tr:first-child td.anchor a")[:1]
        # Horizon itself refuses a member the page of a project.
        is_refused = panel.endswith("/identity/") and auth["project_name"] != "admin"
        for url in [] if is_refused else filter(_IS_PAGE, [*rows, *forms]):
            faults += faults_of(page, url)
    return panels, faults


def test_every_panel_opens_without_an_error(skerry, tmp_path):
    clouds = yaml.safe_load(skerry.state.clouds_yaml.read_text())["clouds"]
    cloud = SimpleNamespace(admin=User(clouds["skerry-admin"]["auth"]), settle=lambda: None)
    made = routes.furnish(cloud, User(clouds["skerry"]["auth"]), "sample")
    # Horizon takes every attachment for a server's.
    latest(cloud.admin).request("DELETE", f"{ATTACHMENTS}/{made['volume']['attachment_id']}")
    url, log = clouds["skerry"]["auth"]["auth_url"], tmp_path / "horizon.log"
    with horizon(url, log) as origin, chromium() as browser:
        seen = {}
        for name in ("skerry", "skerry-admin"):
            page = browser.new_context().new_page()
            page.set_default_timeout(300_000)
            seen[name] = visit_panels(page, origin, clouds[name]["auth"])
    (own, own_faults), (every, faults) = seen.values()
    assert not own_faults + faults, "\n".join(own_faults + faults)
    assert {f"{origin}/project/shares/", f"{origin}/identity/application_credentials/"} <= {*own}
    assert {f"{origin}/admin/hypervisors/", f"{origin}/admin/share_servers/"} <= {*every}
