"""Debian's Chromium, and the dashboard as a person uses it."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from skerry.node.credentials import ADMIN_CLOUD
from tests.support.clients import User

PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    only_loopback = [
        "--no-proxy-server",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path="/usr/bin/chromium-headless-shell", args=only_loopback
        )
        try:
            yield browser
        finally:
            browser.close()


class Person:
    """Someone with a browser of their own. `api` is the same user's client."""

    def __init__(self, browser, auth, **options):
        self.auth = auth
        self.api = User(auth)
        self.base = auth["auth_url"].replace("/identity/v3", "/dashboard")
        self.page = browser.new_context(**options).new_page()
        self.page.set_default_timeout(PATIENCE_MS)
        self.mishaps = []  # Script errors, dialogs, and what the content security policy stopped.
        self.page.on("pageerror", self.mishaps.append)
        self.page.on("dialog", lambda dialog: (self.mishaps.append(dialog), dialog.dismiss()))
        self.page.on("console", lambda line: "Policy" in line.text and self.mishaps.append(line))

    def sign_in(self, password=None):
        if "/sign-in" not in self.page.url:
            self.open("/sign-in")
        credentials = {
            "User name": self.auth["username"],
            "Password": password or self.auth["password"],
        }
        self.submit("Sign in", credentials)
        return self

    def open(self, path):
        return self.page.goto(self.base + path)

    def press(self, label, within=None):
        """Follow a link or press a button, and wait for the page that it leads to."""
        scope = within or self.page.locator("main")
        exactly = {"name": label, "exact": True}
        with self.page.expect_navigation():
            scope.get_by_role("link", **exactly).or_(scope.get_by_role("button", **exactly)).click()

    def field(self, label):
        title = self.page.locator("label, legend").get_by_text(label, exact=True)
        return self.page.locator(".field").filter(has=title)

    def fill(self, entries):
        """An option is chosen by how its text begins."""
        for label, value in entries.items():
            field = self.field(label)
            if value is True:
                field.get_by_role("checkbox").check()
            elif field.locator("select").count():
                options = field.locator("option").all_inner_texts()
                wanted = next(each for each in options if f"{each} ".startswith(f"{value} "))
                field.locator("select").select_option(label=wanted)
            elif field.locator(".choices").count():
                field.get_by_label(value).check()
            else:
                field.locator("input, textarea").fill(str(value))

    def submit(self, label, entries=None):
        self.fill(entries or {})
        self.press(label)

    def do(self, label, entries=None, within=None):
        """Open an action's form, and submit it. Return the id of the page that follows."""
        self.press(label, within)
        self.submit(label, entries)
        assert self.page.locator("[data-error]:visible").all_inner_texts() == []
        return self.page.url.rpartition("/")[2]

    def offered(self, label):
        found = self.field(label).locator("option:enabled, input:enabled + span")
        return [text.strip() for text in found.all_text_contents()]

    def panel(self, title):
        return self.page.get_by_role("region", name=title)

    def row(self, text, within=None):
        return (within or self.page).get_by_role("row").filter(has_text=text)

    def fact(self, name):
        title = self.page.locator("dt").get_by_text(name, exact=True)
        return self.page.locator("dl > div").filter(has=title).locator("dd")

    def sees(self, status):
        """Wait, without a reload, until the page's resource has this status."""
        expect(self.page.locator("#heading .status")).to_have_text(status)

    def lands_on(self, path):
        expect(self.page).to_have_url(self.base + path)

    def close(self):
        self.page.context.close()
        self.api.http.close()


def administrator(skerry):
    return User.auth_of(skerry.state, ADMIN_CLOUD)
