"""Whom a real smbd admits, before and after a change of rules."""

import pytest

from skerry.core.errors import Refusal
from skerry.share.drivers.protocol import Rule
from tests.share.drivers.samba.conftest import ELSEWHERE, HERE, HOSTS, THERE
from tests.share.drivers.samba.test_files import user
from tests.share.office_samba import ALICE, BERTHA, CAROL

pytestmark = pytest.mark.root


def host(to, level="rw"):
    return Rule("ip", to, level)


def by_host(office):
    return [office.access(host=each) for each in HOSTS]


def test_rules_change_beside_a_group(office):
    office.share("valid users = @staff carol", "write list = carol", "hosts allow = 10.9.0.")
    export = office.daemon.exports()["data"]
    assert export.rules == [user("carol")]
    assert export.other_clients == ["@staff (ro)", "hosts allow = 10.9.0."]
    office.daemon.allow("data", user("alice"))
    office.daemon.allow("data", user("doris", "ro"))
    assert office.levels() == ["rw", "ro", "rw", "ro"]
    for rule in office.daemon.exports()["data"].rules:
        office.daemon.deny("data", rule)
    assert office.levels() == ["ro", "ro", None, None]
    assert office.daemon.exports()["data"].settings == export.settings | {
        "valid users": "@staff",
        "write list": "",
    }


@pytest.mark.parametrize("admitted", ["valid users = @staff bertha", "valid users ="])
def test_denying_a_reader_does_not_make_a_writer(office, admitted):
    office.share(admitted, "read only = no", "read list = bertha")
    assert office.daemon.exports()["data"].rules == [user("bertha", "ro")]
    office.daemon.deny("data", user("bertha", "ro"))
    assert (office.access(ALICE), office.access(BERTHA)) == ("rw", "ro")


def test_the_last_user_to_go_closes_the_share(office):
    office.share("valid users = alice", "write list = @staff", "guest ok = yes")
    assert office.daemon.exports()["data"][3:5] == ([user("alice")], ["write list = @staff"])
    office.daemon.deny("data", user("alice"))
    assert (office.levels(), office.access()) == ([None] * 4, None)
    assert office.daemon.exports()["data"][3:] == ([], [], None)
    with pytest.raises(Refusal, match="admits by user"):
        office.daemon.allow("data", host(HERE, "ro"))
    with pytest.raises(Refusal, match="may write in any case"):
        office.daemon.allow("data", user("bertha", "ro"))
    office.daemon.allow("data", user("carol", "ro"))
    assert (office.levels(), office.access()) == ([None, None, "ro", None], None)


def test_a_rule_does_not_open_a_share_that_its_administrator_closed(office):
    office.share("valid users = alice", "available = no")
    with pytest.raises(Refusal, match="available = no"):
        office.daemon.allow("data", user("carol"))
    assert office.access(ALICE) is None


def test_a_share_for_guests_admits_by_address(office):
    office.share("guest ok = yes", "writeable = yes", "hosts allow = 10.9.0.", "hosts deny = ALL")
    here, there = office.connect(host=HERE), office.connect(host=THERE)
    office.daemon.allow("data", host(HERE))
    office.daemon.deny("data", host("10.9.0.0/24"))
    assert by_host(office) == ["rw", None, None]
    assert (here.writes(), there.reads()) == (True, False)
    for rule, why in [(host(THERE, "ro"), "one level"), (user("carol"), "admits by address")]:
        with pytest.raises(Refusal, match=why):
            office.daemon.allow("data", rule)
    office.daemon.deny("data", host(HERE))
    assert (by_host(office), here.reads()) == ([None] * 3, False)
    office.daemon.allow("data", host("0.0.0.0/0", "ro"))
    office.daemon.allow("data", host(ELSEWHERE, "ro"))
    assert by_host(office) == ["ro"] * 3
    office.daemon.deny("data", host("0.0.0.0/0", "ro"))
    assert by_host(office) == [None, None, "ro"]


def test_guests_have_the_level_of_their_account(office):
    office.share("guest ok = yes", "write list = nobody", "hosts allow = 10.9.0.1")
    assert (office.daemon.exports()["data"].rules, office.access()) == ([host(HERE)], "rw")
    with pytest.raises(Refusal, match="one level"):
        office.daemon.allow("data", host(THERE, "ro"))
    office.daemon.deny("data", host(HERE))
    assert by_host(office) == [None] * 3


def test_a_host_that_the_whole_server_turns_away_is_refused(office):
    office.serve("hosts allow = 10.9.0.\n")
    office.daemon.add("data", "/srv/data")
    with pytest.raises(Refusal, match="from every share"):
        office.daemon.allow("data", host(ELSEWHERE))
    office.daemon.allow("data", host(THERE))
    assert by_host(office) == [None, "rw", None]


@pytest.mark.parametrize("forced", ["", "force user = root", "force user = alice"])
def test_only_a_user_whose_access_changes_is_disconnected(office, forced):
    office.share("valid users = alice carol", "read only = no", forced)
    alice, carol = office.connect(ALICE), office.connect(CAROL)
    office.daemon.allow("data", user("doris", "ro"))
    assert (alice.writes(), carol.writes()) == (True, True)
    office.daemon.deny("data", user("carol"))
    assert (alice.writes(), carol.reads()) == (True, False)
    assert "NT_STATUS_ACCESS_DENIED" in carol.ask("tcon data")


def test_a_removed_share_cannot_be_entered_again_over_an_old_connection(office):
    office.share("valid users = alice", "[other]", "path = /srv/other")
    alice, other = office.connect(ALICE), office.connect(ALICE, name="other")
    office.daemon.remove("data")
    for connection in (alice, other):
        assert "NT_STATUS_BAD_NETWORK_NAME" in connection.ask("tcon data")


def test_freezing_stops_every_writer_and_thawing_gives_back_no_more(office):
    lists = ("read list = bertha carol", "write list = carol")
    office.share("valid users = @staff bertha carol", "read only = no", *lists)
    alice, before = office.connect(ALICE), office.daemon.write_access("data")
    office.daemon.freeze("data")
    assert (alice.writes(), office.levels()) == (False, ["ro", "ro", "ro", None])
    for rule in (denied := [user("bertha", "ro"), user("carol")]):
        office.daemon.deny("data", rule)
    office.daemon.allow("data", user("doris", "ro"))
    office.daemon.thaw("data", before, denied)
    assert office.levels() == ["rw", "ro", None, "ro"]
