"""An administrator's Ganesha does what the API says, however its files are laid out."""

import pytest

from skerry.cli.client import Refused
from skerry.host import mounts, namespaces, programs
from tests.share import factories as make
from tests.share.filer import export
from tests.support.scenarios import id_in


def two_exports(filer):
    return [export(n, filer.add_subvolume(name), f"/{name}") for n, name in enumerate("ab", 1)]


@pytest.mark.parametrize("directive", ["%dir exports.d", '%dir "{home}/exports.d/*.conf"'])
def test_a_client_is_revoked_where_each_export_has_a_file(filer, adopt, real_cloud, directive):
    directory = filer.split_exports(directive.format(home=filer.home), *two_exports(filer))
    (directory / "README").write_text("Not for Ganesha!" * ("*" in directive))
    before = {file.name: file.read_text() for file in directory.iterdir()}
    adopted, user = adopt("a", "b", as_daemon=False), real_cloud.demo
    make.deny(user, adopted.shares["a"], adopted.rule("a"))
    assert (adopted.access("a"), adopted.access("b")) == (None, "rw")
    make.allow(user, adopted.shares["a"], adopted.client.ip, "ro")
    assert adopted.access("a") == "ro"

    assert {file.name for file in directory.iterdir()} == before.keys()
    assert (directory / "1.conf").read_text() == before["1.conf"]
    (copy,) = real_cloud.state.path.glob(f"shares/*/servers/*/originals{directory}/0.conf")
    assert copy.read_text() == before["0.conf"]
    user.remove(adopted.shares["a"])
    assert (adopted.access("a"), adopted.access("b")) == (None, "rw")


def test_a_rule_that_the_server_does_not_take_ends_in_error(filer, adopt, real_cloud):
    """Ganesha's log is out of reach, so only asking the server can tell."""
    filer.exports.write_text("".join(two_exports(filer)))
    adopted, user = adopt("a"), real_cloud.demo
    share, rule = adopted.shares["a"], adopted.rule("a")
    (log := filer.home / "ganesha.log").unlink()
    log.symlink_to("/dev/null")
    (filer.home / "empty.conf").touch()
    flaw = 'LOG { %include "empty.conf" }\n'  # With this, Ganesha reloads nothing.
    filer.exports.write_text(filer.exports.read_text() + flaw)

    with pytest.raises(Refused, match=r"not revoked.*read-write access, and should give no access"):
        make.deny(user, share, rule)
    with pytest.raises(Refused, match=r"10\.0\.0\.150 no access, and should give read-only"):
        make.allow(user, share, "10.0.0.150", "ro")
    assert user.get(share)["access_rules_status"] == "error"
    assert "10.0.0.150" not in filer.exports.read_text()

    filer.exports.write_text(filer.exports.read_text().removesuffix(flaw))
    for each in user.get(make.RULES, share_id=id_in(share)):
        make.deny(user, share, each)
    assert adopted.access("a") is None
    assert "5990" not in programs.run("ip", "-netns", filer.name, "rule")


def test_an_export_that_is_not_served_as_its_file_says_is_not_managed(filer, adopt):
    filer.exports.write_text(export(1, data := filer.add_subvolume("a"), "/a", clients="*"))
    adopted = adopt()
    filer.exports.write_text(export(1, data, "/a", clients="10.0.0.7"))
    with pytest.raises(Refused, match="does not serve /a as its configuration says"):
        adopted.manage("a")


def test_an_export_without_its_directory_hinders_no_other(filer, adopt, real_cloud):
    lost = export(9, filer.home / "unplugged", "/lost")
    filer.exports.write_text(lost + "".join(two_exports(filer)) + lost.replace("9", "10", 1))
    adopted, user = adopt("a", "b"), real_cloud.demo
    with pytest.raises(Refused, match=r"/unplugged, is missing"):
        adopted.manage("lost")
    make.deny(user, adopted.shares["a"], adopted.rule("a"))
    assert (adopted.access("a"), adopted.access("b")) == (None, "rw")
    user.remove(adopted.shares["b"])
    assert adopted.access("b") is None
    network_id = real_cloud.admin.get(adopted.server)["share_network_id"]
    host = {"scheduler_hints": {"same_host": id_in(adopted.shares["a"])}}
    new = make.make_share(user, share_type="isolated", share_network_id=network_id, **host)
    make.allow(user, new, adopted.client.ip)
    assert make.server_of(real_cloud.admin, new) == adopted.server
    assert adopted.client.access(make.export_of(user, new)) == "rw"


@pytest.mark.slow
def test_a_share_whose_subvolume_was_removed_hinders_no_other(filer, adopt, real_cloud):
    filer.exports.write_text("".join(two_exports(filer)))
    adopted, user = adopt("a", "b"), real_cloud.demo
    mounts.unmount_below(filer.home / "srv/a")
    programs.run("btrfs", "subvolume", "delete", filer.disk / "a")
    make.allow(user, adopted.shares["b"], adopted.client.ip, "ro")
    assert adopted.access("b") == "ro"

    real_cloud.stop()
    namespaces.delete(filer.name)  # Skerry starts the server again, from its own copy.
    real_cloud.start()
    make.allow(user, adopted.shares["b"], "10.0.0.150")
    assert adopted.access("b") == "ro"
    user.remove(adopted.shares["a"])
    assert adopted.note("b") == "b"
