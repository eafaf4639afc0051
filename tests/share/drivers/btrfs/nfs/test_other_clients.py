"""Clients that no rule can express are adopted, and no change of rules alters what they get."""

import pytest

from skerry.cli.client import Refused
from skerry.core.errors import DriverError
from skerry.share.drivers.btrfs.nfs import client_blocks
from skerry.share.drivers.btrfs.nfs.configuration import Configuration
from skerry.share.drivers.ledger.records import Entry, SubvolumePath
from skerry.share.drivers.protocol import Rule
from tests.share import factories as make
from tests.share.filer import ADDRESS
from tests.support.scenarios import id_in

HOSTS = "127.0.0.1 localhost\n10.0.0.61 boss\n10.0.0.62 pc.lab.test\n10.0.0.63 guest.lab.test\n"
NAMED = """\
EXPORT {{
  Export_Id = 1; Path = {path}; Pseudo = /data; Access_Type = RO; FSAL {{ Name = VFS; }}
  CLIENT {{ Clients = 10.0.0.63; Access_Type = None; }}
  CLIENT {{ Clients = boss, 10.0.0.50; Access_Type = RW; }}
  CLIENT {{ Clients = *.lab.test, @staff; }}
  CLIENT {{ Clients = *; Access_Type = None; }}
}}
"""


@pytest.fixture
def read(tmp_path):
    """Return a function that gives the entry and the clients of an export with these blocks."""

    def read(*blocks, default="None"):
        listed = "".join(f"CLIENT {{ Clients = {who}; Access_Type = {to}; }}" for who, to in blocks)
        main = tmp_path / "ganesha.conf"
        main.write_text(f"EXPORT {{ Export_Id = 1; Access_Type = {default}; {listed} }}")
        config, place = Configuration(main), SubvolumePath("disk", "path")
        entry = Entry(name="a", owner_id=None, protocol="NFS", subvolume=place, size_gib=1)
        client_blocks.read_rules(config, config.export(1), entry)
        return entry, client_blocks.read(config, config.export(1))

    return read


def written(entry, kept, **how):
    blocks = client_blocks.from_rules(entry, None, kept, **how)
    return [f"{each.raw('Clients')} {each.raw('Access_Type')}" for each in blocks]


def test_a_new_rule_goes_behind_the_names_unless_it_narrows_a_rule_ahead_of_them(read):
    entry, kept = read(("10.1.0.0/16", "RW"), ("*.lan, @staff", "RO"), ("10.2.0.1", "RW"))
    assert entry.other_clients == ["*.lan (ro)", "@staff (ro)"]
    entry.rules += [Rule("ip", "10.1.0.5", "ro"), Rule("ip", "10.0.0.0/8", "ro")]
    assert written(entry, kept) == [
        *("10.1.0.5 RO", "10.1.0.0/16 RW", "*.lan RO", "@staff RO"),
        *("10.2.0.1 RW", "10.0.0.0/8 RO", "* None"),
    ]


def test_exceptions_and_metadata_levels_are_kept(read):
    entry, kept = read(("10.0.0.7", "None"), ("10.0.0.0/24", "RW"), ("pc", "RW"), default="MDONLY")
    assert entry.rules == [Rule("ip", "10.0.0.0/24", "rw")]
    assert entry.other_clients == ["10.0.0.7 (none)", "pc (rw)", "* (mdonly)"]
    entry.rules = []
    assert written(entry, kept) == ["10.0.0.7 None", "pc RW", "* MDONLY"]
    assert written(entry, kept, frozen=True) == ["10.0.0.7 None", "pc RO", "* MDONLY_RO"]


def test_a_name_that_is_never_reached_stays_so(read):
    entry, kept = read(("*", "None"), ("pc", "RW"), ("10.0.0.1", "RW"))
    assert (entry.rules, entry.other_clients) == ([], [])
    assert written(entry, kept) == ["* None", "pc RW"]


@pytest.mark.parametrize(
    ("block", "reason"),
    [(('"pc"', "RW"), "without quotes"), (("pc", "Write"), "no Access_Type of Ganesha's")],
)
def test_what_ganesha_refuses_is_not_adopted(read, block, reason):
    with pytest.raises(DriverError, match=reason):
        read(block)


def test_clients_by_name_keep_their_levels(filer, adopt, real_cloud, add_client):
    filer.set_etc(hosts=HOSTS, nsswitch_conf="hosts: files\nnetgroup: files\n")
    filer.exports.write_text(NAMED.format(path=filer.add_subvolume("data")))
    adopted, user, admin = adopt("data"), real_cloud.demo, real_cloud.admin
    share, export = adopted.shares["data"], f"{ADDRESS}:/data"
    clients = [add_client(adopted.network_id, f"10.0.0.{n}") for n in (61, 62, 63, 64)]

    def levels():
        return [each.access(export) for each in clients]

    (found,) = admin.get("/skerry/v1/survey", identifier=filer.name)["shares"]
    named = ["10.0.0.63 (none)", "boss (rw)", "*.lab.test (ro)", "@staff (ro)"]
    assert found["other_clients"] == user.get(share)["other_clients"] == named
    make.deny(user, share, adopted.rule("data"))
    assert (levels(), adopted.access("data")) == (["rw", "ro", None, None], None)
    make.allow(user, share, "10.0.0.0/24")
    assert levels() == ["rw", "ro", None, "rw"]
    for address, reason in [("10.0.0.63", "comes first"), ("10.0.0.62", r"among.*\*\.lab\.test")]:
        with pytest.raises(Refused, match=reason):
            make.allow(user, share, address)
    for rule in user.get(make.RULES, share_id=id_in(share)):
        make.deny(user, share, rule)

    move = make.migration_to("beta#pool1", force_host_assisted_migration=True)
    admin.act(share, "migration_start", move)
    real_cloud.settle()
    assert levels() == ["ro", "ro", None, None]
    admin.act(share, "migration_cancel")
    admin.wait(share, "available")
    adopted.restart()
    assert levels() == ["rw", "ro", None, None]
