"""Reading and changing /etc/exports as people write it, checked against the real exportfs."""

import random

import pytest

from skerry.core.errors import Refusal
from skerry.share.drivers.protocol import Rule
from tests.share.drivers.linux.helpers import export_path

EXPORTS = """\
# Projects. Ask J\udcfcrgen first.
/data/projects   10.1.0.0/24(rw,sync,no_subtree_check) \\
\t10.2.0.5(ro,sync,no_subtree_check)   # the build host
"/data/old scans" -ro,no_subtree_check 10.1.0.0/255.255.255.0 *.example(rw) @lab(rw)
/data/odd\\040name  desk(rw,no_subtree_check)

/data/link *(ro,no_subtree_check,all_squash)
#/data/retired 10.1.0.0/24(rw)
/data/projects/ 10.3.0.0/16(rw,no_root_squash,no_subtree_check)"""
DIRECTORIES = ("/data/projects", "/data/old scans", "/data/odd name", "/data/public", "/data/more")


def ip(to, level="rw"):
    return Rule("ip", to, level)


@pytest.fixture
def by_hand(machine):
    machine.path("/data/link").symlink_to("public")
    machine.path("/etc/exports.d").mkdir()
    more = "/data/more 10.4.0.0/24(rw,no_subtree_check) 2001:db8::/32(ro,no_subtree_check)\n"
    machine.path("/etc/exports.d/more.exports").write_text(more)
    machine.path("/etc/exports.d/more.exports.bak").write_text("/data/more *(rw)\n")
    machine.serve(*DIRECTORIES, exports=EXPORTS)
    return machine


def assert_survives_a_reboot(machine):
    in_force = machine.exported()
    machine.run(": >/var/lib/nfs/etab; exportfs -r")
    assert machine.exported() == in_force


def test_what_is_served_is_found(by_hand, driven):
    found = {path: (set(s.rules), set(s.other_clients)) for path, s in driven.found().items()}
    assert found == {
        export_path("/data/projects"): (
            {ip("10.1.0.0/24"), ip("10.2.0.5", "ro"), ip("10.3.0.0/16")},
            set(),
        ),
        export_path("/data/old scans"): (
            {ip("10.1.0.0/24", "ro")},
            {"*.example (rw)", "@lab (rw)"},
        ),
        export_path("/data/odd name"): (set(), {"desk (rw)"}),
        export_path("/data/public"): ({ip("0.0.0.0/0", "ro")}, set()),
        export_path("/data/more"): ({ip("10.4.0.0/24"), ip("2001:db8::/32", "ro")}, set()),
    }
    assert not any(each.obstacle for each in driven.found().values())


def test_a_rule_that_comes_and_goes_leaves_every_byte(by_hand, driven):
    files = [by_hand.path(name) for name in ("/etc/exports", "/etc/exports.d/more.exports")]
    texts, in_force = [file.read_bytes() for file in files], by_hand.exported()
    for name in DIRECTORIES:
        driven.allow(share := driven.manage(name), "10.9.0.0/24")
        assert by_hand.exported() == in_force | {name: in_force[name] | {"10.9.0.0/24": "rw"}}
        assert_survives_a_reboot(by_hand)
        driven.deny(share, "10.9.0.0/24")
        assert by_hand.exported() == in_force
        assert [file.read_bytes() for file in files] == texts
    assert driven.problems() == []


def test_denying_every_rule_keeps_the_other_clients_and_admits_no_more(by_hand, driven):
    for path, found in driven.found().items():
        share = driven.manage(path.partition(":")[2])
        for rule in found.rules:
            driven.deny(share, rule.to, rule.level)
    assert by_hand.exported() == {
        "/data/old scans": {"*.example": "rw", "@lab": "rw"},
        "/data/odd name": {"desk.example": "rw"},
    }
    assert_survives_a_reboot(by_hand)
    text = by_hand.path("/etc/exports").read_bytes()
    assert all(each in text for each in (b"J\xfcrgen", b"# the build host", b"#/data/retired"))
    assert len(driven.found()) == len(DIRECTORIES)
    assert driven.problems() == []


def test_a_new_client_gets_the_exports_options_and_no_privilege_of_another(machine, driven):
    clients = "10.1.0.1(rw,fsid=7,async,no_root_squash) 10.1.0.2(ro,fsid=7,async)"
    machine.serve("/data/a", exports=f"/data/a {clients}\n")
    driven.allow(driven.manage("/data/a"), "10.1.0.3")
    assert f"{clients} 10.1.0.3(fsid=7,async,rw)\n" in machine.path("/etc/exports").read_text()


def test_a_narrower_subnet_is_not_hidden_by_a_wider_one(machine, driven):
    machine.serve("/data/a", exports="/data/a 10.1.0.0/16(rw)\n")
    driven.allow(share := driven.manage("/data/a"), "10.1.2.0/24", "ro")
    driven.allow(share, "10.0.0.0/8", "rw")
    for _ in ("now", "after a reboot"):
        order = list(machine.exported()["/data/a"])
        assert order.index("10.1.2.0/24") == 0
        assert_survives_a_reboot(machine)


def test_nfsv4_paths_follow_the_export_with_fsid_0(machine, driven):
    exports = "/data/root *(ro,fsid=0,crossmnt)\n/data/root/a 10.1.0.1(rw)\n"
    machine.serve("/data/root/a", exports=exports)
    share = driven.manage("/a")
    served = driven.driver.create_share(share, None, None)
    assert list(served.export_paths) == [export_path("/data/root/a"), export_path("/a")]
    others = driven.found()[export_path("/data/root/a")].other_clients
    assert list(others) == ["the clients of the NFS export /data/root"]
    driven.driver.delete_share(share, None)


def test_an_unfinished_edit_of_another_export_is_not_put_into_force(machine, driven):
    machine.serve("/data/a", "/data/b", exports="/data/a 10.1.0.1(rw)\n/data/b 10.1.0.1(ro)\n")
    machine.run("exportfs -o rw 10.7.0.1:/home/alice; sed -i 's/(ro)/(rw)/' /etc/exports")
    before = machine.exported()
    driven.allow(share := driven.manage("/data/a"), "10.1.0.0/24")
    driven.allow(share, "10.0.0.0/8")
    driven.driver.set_read_only(share, None, read_only=True)
    driven.driver.set_read_only(share, None, read_only=False)
    driven.deny(share, "10.0.0.0/8")
    driven.deny(share, "10.1.0.0/24")
    assert machine.exported() == before
    with pytest.raises(Refusal, match=r"/etc/exports and `exportfs -s` differ for 10\.1\.0\.1"):
        driven.manage("/data/b")
    with pytest.raises(Refusal, match="with exportfs alone"):
        driven.manage("/home/alice")


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        ("s/10.1.0.1(rw)/10.1.0.1(ro)/", "10.1.0.1 was changed from 'rw' to 'ro'"),
        ("s/10.1.0.1(rw)/& *(rw)/", "* was added, as 'rw'"),
        ("/data.a/d", "all of it was removed"),
    ],
)
def test_an_administrators_edit_is_drift(machine, driven, edit, said):
    machine.serve("/data/a", "/data/b", exports="/data/a 10.1.0.1(rw)\n/data/b 10.1.0.1(rw)\n")
    driven.manage("/data/a")
    machine.run("sed -i -e '/data.b/s/rw/ro/' -e '$a# A comment' /etc/exports; exportfs -r")
    assert driven.problems() == []
    machine.run('sed -i "$1" /etc/exports; exportfs -r', edit)
    assert driven.problems() == [f"the export /data/a of filer, where {said}"]


def test_freezing_reaches_every_client_and_thawing_restores_every_byte(by_hand, driven):
    text, in_force = by_hand.path("/etc/exports").read_bytes(), by_hand.exported()
    for name in DIRECTORIES[:3]:
        driven.driver.set_read_only(share := driven.manage(name), None, read_only=True)
        assert by_hand.exported() == in_force | {name: dict.fromkeys(in_force[name], "ro")}
        assert_survives_a_reboot(by_hand)
        driven.driver.set_read_only(share, None, read_only=False)
        assert (by_hand.path("/etc/exports").read_bytes(), by_hand.exported()) == (text, in_force)


_CLIENTS = ("10.1.0.1", "10.1.0.2", "10.1.0.0/24", "10.1.0.0/16", "10.0.0.77", "2001:db8::/32")
_OTHERS = ("desk", "*.example", "@lab", "*")


def random_exports(chance):
    names, lines = chance.sample(_CLIENTS[:4] + _OTHERS, chance.randint(1, 5)), []
    while names:
        words = [chance.choice(["/data/a", '"/data/a"', "/data/a/", "/data/\\141"])]
        for _ in range(chance.randint(1, len(names))):
            if chance.random() < 0.25:
                words.append(chance.choice(["-rw", "-ro", "-rw,no_root_squash", "-async"]))
            words.append(names.pop() + chance.choice(["", "(rw)", "(ro)", "(rw,sync)", "(async)"]))
        spaced = "".join(chance.choice([" ", "\t", "  \\\n  "]) + word for word in words[1:])
        lines.append(words[0] + spaced + chance.choice(["", " ", " # note"]))
    return "\n".join([*lines, "/data/b 10.1.0.1(rw)"]) + chance.choice(["", "\n"])


@pytest.mark.parametrize(
    "seeds",
    [range(3), pytest.param(range(3, 100), marks=pytest.mark.extended)],
    ids=["few", "many"],
)
def test_random_changes_do_only_what_they_say(machine, driven, seeds):
    machine.serve("/data/a", "/data/b")
    for chance in map(random.Random, seeds):
        machine.path("/etc/exports").write_text(text := random_exports(chance))
        machine.run(": >/var/lib/nfs/etab; exportfs -r")
        share = driven.manage("/data/a")
        levels = machine.exported()["/data/a"]
        for _ in range(4):
            rules = [each.rule for each in driven.driver.access(share.id, None)]
            if rules and chance.random() < 0.5:
                rule = chance.choice(rules)
                driven.deny(share, rule.to, rule.level)
                del levels["*" if rule.to == "0.0.0.0/0" else rule.to]
            elif (to := chance.choice(_CLIENTS)) not in levels:
                driven.allow(share, to, level := chance.choice(["rw", "ro"]))
                levels[to] = level
            served = machine.exported()
            in_force = {
                k.removesuffix("/32") if "." in k else k: v
                for k, v in served.get("/data/a", {}).items()
            }
            assert (in_force, served["/data/b"]) == (levels, {"10.1.0.1": "rw"}), text
            assert_survives_a_reboot(machine)
        assert driven.problems() == [], text
        driven.driver.unmanage(share, None)
