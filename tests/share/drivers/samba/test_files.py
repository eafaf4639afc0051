"""Reading and editing Samba's files as people write them, under a running smbd."""

import codecs

import pytest

from skerry.core.errors import Refusal
from skerry.share.drivers.foreign import drift
from skerry.share.drivers.protocol import Rule
from tests.share.office_samba import ALICE, CAROL, GLOBAL

pytestmark = pytest.mark.root

OWNED = "\tValid  Users = alice, \\\n\t\t@staff\n"
BY_HAND = f"""{GLOBAL}
[homes]
   browseable = no
   valid users = %S
[printers]
   path = /var/tmp
   printable = yes

# The projects. Ask Jürgen. \\
[Team Data]   ; since 2009
\tDirectory = /srv/data
;\tvalid users = nobody
{OWNED}\tWritable = True
[other]
   path=/srv/other
   public = 1
   allow hosts = 10.9.0. pc.office.example
[TEAM  DATA]
\tread list = bertha
[TeamData]
\tpath = /srv/other
"""
SAVED = {
    "as typed": str.encode,
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "BOM": lambda text: codecs.BOM_UTF8 + text.encode(),
    "Latin-1": lambda text: text.encode("latin-1"),
    "no final newline": lambda text: text.rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", "  \n").encode(),
}


def user(name, level="rw"):
    return Rule("user", name, level)


@pytest.mark.parametrize("how", SAVED)
def test_only_the_line_that_decides_is_rewritten(office, how):
    office.serve(original := SAVED[how](BY_HAND))
    exports = office.daemon.exports()
    assert list(exports) == ["homes", "Team Data", "other", "TeamData"]
    assert "different directory to each user" in exports["homes"].obstacle
    assert exports["Team Data"][1] == "/srv/data"
    assert exports["Team Data"][3:] == (
        [user("alice")],
        ["@staff (rw)", "read list = bertha"],
        None,
    )
    assert exports["other"][3:5] == ([Rule("ip", "10.9.0.0/24", "ro")], ["pc.office.example (ro)"])

    office.daemon.allow("Team Data", user("carol"))
    assert office.access(CAROL, name="Team Data") == "rw"
    start, end = original.index(b"Valid  Users"), original.index(b"@staff") + len("@staff")
    before, _, after = office.config.read_bytes().partition(b"valid users = alice @staff carol")
    assert (before, after.lstrip(b" ")) == (original[:start], original[end:].lstrip(b" "))

    edited = office.config.read_bytes()
    office.daemon.add("new", "/srv/other")
    office.daemon.remove("new")
    assert office.config.read_bytes().rstrip(b"\n") == edited.rstrip(b"\n")


def test_a_share_is_edited_in_the_file_that_has_it(office):
    common = "valid users = alice\nread only = no\n"
    shares = "".join(
        f"[{name}]\npath = /srv/{name}\ninclude = /etc/samba/common.conf\n"
        for name in ("data", "other")
    )
    office.serve(main := "include = /etc/samba/shares.conf\n", shares=shares, common=common)
    office.daemon.allow("data", user("carol"))
    assert (office.access(CAROL), office.access(CAROL, name="other")) == ("rw", None)
    assert office.config.read_text() == GLOBAL + main
    assert office.config.with_name("common.conf").read_text() == common
    office.daemon.remove("data")
    assert office.config.with_name("shares.conf").read_text() == shares[shares.index("[other]") :]


def test_a_change_that_would_reach_another_share_is_put_back(office):
    office.share("valid users = alice", "[other]", "copy = data", "path = /srv/other")
    original = office.config.read_bytes()
    with pytest.raises(Refusal, match=r"also change \[other\]"):
        office.daemon.allow("data", user("carol"))
    assert office.config.read_bytes() == original
    office.daemon.allow("other", user("carol"))
    assert (office.access(CAROL), office.access(CAROL, name="other")) == (None, "rw")


def test_settings_that_depend_on_the_client_are_shown(office):
    office.serve(
        "[data]\npath = /srv/data\nvalid users = alice\ninclude = /etc/samba/%U.conf\n",
        carol="valid users = carol\n",
    )
    assert office.daemon.exports()["data"].other_clients == ["include = /etc/samba/%U.conf"]


def test_an_edit_shows_as_drift_and_a_new_layout_does_not(office):
    office.share("valid users = alice carol", "writable = yes")
    recorded = office.daemon.exports()["data"].settings
    office.share("# Both.", "read only = False", "VALID USERS = alice,carol", "comment = Data")
    assert list(drift(recorded, office.daemon.exports()["data"].settings)) == []
    office.share("valid users = alice", "writable = yes")
    assert list(drift(recorded, office.daemon.exports()["data"].settings)) == [
        "valid users was changed from 'alice carol' to 'alice'"
    ]


def test_a_users_text_never_becomes_syntax(office):
    office.share("valid users = alice")
    original, daemon = office.config.read_bytes(), office.daemon
    names = [
        "@staff",
        "+staff",
        "&net",
        "%U",
        'a" "b',
        "a\nguest ok = yes",
        "carol\\",
        "carol,doris",
    ]
    for name in [*names, "carol;doris", "carol  doris", " carol", "", "S-1-1-0"]:
        with pytest.raises(Refusal, match="cannot have a user named"):
            daemon.allow("data", user(name))
    for name in ("carol doris", "--help", "OFFICE\\eve"):
        with pytest.raises(Refusal, match="has no account"):
            daemon.allow("data", user(name))
    with pytest.raises(Refusal, match="not an address"):
        daemon.allow("data", Rule("ip", "10.0.0.1 ALL", "ro"))
    for name in ("a]\n[b", "%U", "Global", "DATA", "Glo bal", "IPC$", "", " ", "*"):
        with pytest.raises(Refusal, match=r"cannot serve|has the name"):
            daemon.add(name, "/srv/other")
    for directory in ("/srv/%U", "/srv/a\nguest ok = yes", "/srv/a\\", "/srv/a  b", "/srv/a "):
        with pytest.raises(Refusal, match="cannot serve"):
            daemon.add("new", directory)
    assert office.config.read_bytes() == original
    for name in ("-s", "Büro 1", "#1"):
        daemon.add(name, "/srv/data")
        daemon.allow(name, user("alice"))
        connection = office.connect(ALICE, name=name)
        daemon.remove(name)
        assert not connection.reads()
    assert office.config.read_bytes() == original


def test_homes_and_paths_with_a_users_name_are_found(office):
    office.serve("[homes]\n[scratch]\npath = /srv/other/%U\n")
    found = set(office.daemon.other_directories())
    assert found >= {("[homes]", "/srv/home/alice"), ("[scratch]", "/srv/other")}
