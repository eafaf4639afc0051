"""Debian's Chromium, and the dashboard as a person uses it."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from skerry.node.credentials import ADMIN_CLOUD
from tests.dashboard.accessibility import NARROW, assert_accessible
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
        control = self.control(label, scope)
        control.wait_for(state="attached")
        if not control.is_visible():
            self.activate(scope.locator(".menu summary"))
        with self.page.expect_navigation():
            self.activate(control)

    def control(self, label, within=None):
        """Return a link or a button, also one in a menu that is closed."""
        scope = within or self.page.locator("main")
        exactly = {"name": label, "exact": True, "include_hidden": True}
        found = scope.get_by_role("link", **exactly).or_(scope.get_by_role("button", **exactly))
        return found.and_(self.page.locator(":not(.reasons *)"))

    def activate(self, control):
        control.click()

    def tick(self, box):
        box.check()

    def select(self, select, label):
        select.select_option(label=label)

    def type(self, box, text):
        box.fill(text)

    def settle(self):
        """Wait until the form has its options for what has been chosen so far."""
        expect(self.page.locator("form[aria-busy=true]")).to_have_count(0)

    def why_not(self, label):
        """Return the reason for which an action is not offered."""
        return self.page.locator(".reasons li").filter(
            has=self.page.locator("strong", has_text=label)
        )

    def field(self, label):
        title = self.page.locator("label:not(:has([type=radio])), legend").get_by_text(
            label, exact=True
        )
        return self.page.locator(".field").filter(has=title)

    def fill(self, entries):
        """An option is chosen by how its text begins."""
        for label, value in entries.items():
            field = self.field(label)
            self.look_for(label, value)
            if value is True:
                self.tick(field.get_by_role("checkbox"))
            elif field.locator("select").count():
                self.select(field.locator("select"), self._option(field, value))
            elif field.locator(".choices").count():
                self.tick(field.locator(".choices").get_by_label(value))
            else:
                self.type(field.locator("input, textarea"), str(value))
            self.settle()

    def look_for(self, label, option):
        """Search for an option, if the field has too many to show it."""
        search = (field := self.field(label)).get_by_role("searchbox")
        if search.count() and not self._option(field, option):
            self.type(search, option)
            self.settle()

    def _option(self, field, start):
        options = field.locator("option, .choices span").all_text_contents()
        return next((each for each in options if f"{each} ".startswith(f"{start} ")), None)

    def submit(self, label, entries=None):
        self.fill(entries or {})
        self.press("Save" if label == "Edit" else label)

    def do(self, label, entries=None, within=None):
        """Open an action's form, and submit it. Return the id of the page that follows."""
        self.press(label, within)
        self.submit(label, entries)
        errors = self.page.locator("[data-error]:visible").all_inner_texts()
        assert not errors, errors
        return self.page.url.rpartition("/")[2]

    def offered(self, label):
        found = self.field(label).locator("option:enabled, input:enabled + span")
        return [text.strip() for text in found.all_text_contents()]

    def copy(self, within):
        """Press a Copy button, and return what is then on the clipboard."""
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.activate(within.get_by_role("button", name="Copy"))
        return self.page.evaluate("navigator.clipboard.readText()")

    def download(self, name):
        with self.page.expect_download() as started:
            self.activate(self.control(f"Download {name}"))
        assert started.value.suggested_filename == name
        return started.value.path().read_text()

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


class Typist(Person):
    """Someone who has only a keyboard and a narrow window. Each page that they reach is audited."""

    def __init__(self, browser, auth, **options):
        super().__init__(browser, auth, viewport=NARROW, **options)

    def press(self, label, within=None):
        super().press(label, within)
        assert_accessible(self.page)

    def go_to(self, section, tab=None):
        self.activate(self.page.get_by_role("button", name="Menu"))
        self.press(section, self.page.get_by_role("navigation", name="Sections"))
        if tab:
            self.press(tab, self.page.locator(".tabs"))

    def activate(self, control):
        self._reach(control)
        self.page.keyboard.press("Enter")

    def tick(self, box):
        if box.get_attribute("type") == "radio":  # A group is one stop, and arrows choose in it.
            self._reach(self.page.locator(f"[name='{box.get_attribute('name')}']:checked"))
            self._until(box.is_checked, "ArrowDown")
        elif not box.is_checked():
            self._reach(box)
            self.page.keyboard.press("Space")

    def select(self, select, label):
        def is_chosen():
            self.settle()
            return select.locator(":checked").text_content() == label

        self._reach(select)
        if not is_chosen():
            self.page.keyboard.press("Home")
            self._until(is_chosen, "ArrowDown")

    def type(self, box, text):
        self._reach(box)
        self.page.keyboard.press("Control+a")
        self.page.keyboard.press("Delete")
        self.page.keyboard.insert_text(text)

    def _reach(self, control):
        self._until(lambda: control.evaluate("(it) => it === document.activeElement"), "Tab")

    def _until(self, condition, key):
        for _ in range(150):
            if condition():
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"{key} does not get there on {self.page.url}")


def administrator(skerry):
    return User.auth_of(skerry.state, ADMIN_CLOUD)
