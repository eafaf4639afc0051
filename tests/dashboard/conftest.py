"""One Skerry and one browser serve all these tests. Each test has a project of its own."""

import uuid

import pytest

from skerry.cli.demo.process import SkerryProcess
from tests.dashboard.browsing import Person, Typist, administrator, chromium
from tests.support.clients import User


@pytest.fixture(scope="package")
def served(tmp_path_factory):
    state = tmp_path_factory.mktemp("dashboard") / "state"
    skerry = SkerryProcess(state, ["--simulate", "--profile", "lab"])
    try:
        skerry.start()
        yield skerry
        assert "Traceback" not in skerry.log.read_text()
        skerry.run("check")
    finally:
        skerry.stop(kill=True)


@pytest.fixture(scope="package")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture(scope="package")
def root(served):
    """The client of the cloud's first administrator."""
    return User(administrator(served))


@pytest.fixture
def fault(root):
    yield lambda call, **how: root.post("/skerry/v1/faults", call=call, **how)
    root.clear_faults()


@pytest.fixture
def newcomer(served, browser, root):
    """Return a function that gives a new user a role on a new project, and a browser."""
    people = []

    def make(role, name=None, kind=Person, **options):
        name = name or uuid.uuid4().hex[:12]
        auth = administrator(served) | root.register(name, role)
        people.append(kind(browser, auth, **options))
        return people[-1]

    yield make
    for person in people:
        person.close()
    assert [mishap for person in people for mishap in person.mishaps] == []


@pytest.fixture
def member(newcomer):
    return newcomer("member").sign_in()


@pytest.fixture
def admin(newcomer):
    return newcomer("admin").sign_in()


@pytest.fixture
def typist(newcomer):
    return newcomer("member", kind=Typist).sign_in()


@pytest.fixture
def admin_typist(newcomer):
    return newcomer("admin", kind=Typist).sign_in()
