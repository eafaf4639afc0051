"""The manual's page on file servers works as typed."""

import pytest

from tests.support import manual

PAGE = "docs/file-servers.md"
EXPORTS = "/srv/projects 10.0.0.0/24(rw,no_subtree_check) @lab(ro,no_subtree_check)\n"
SAMBA = "[homes]\n[accounts]\npath = /data/accounts\nvalid users = alice @staff\n"


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_the_page_runs_as_written(machine, start_skerry, tmp_path):
    """An ssh_config of the test's own stands in for the user's."""
    machine.serve("/srv/projects", "/data/accounts", exports=EXPORTS, samba=SAMBA)
    (config := tmp_path / "skerry.toml").write_text(*manual.blocks(PAGE, "toml"))
    own = f"share.backends.office.driver_options.ssh_config={machine.ssh_config}"
    skerry = start_skerry("--config", str(config), "--set", own)
    ssh = f'ssh() {{ command ssh -F {machine.ssh_config} "$@"; }}\n'
    said = manual.run(skerry, "skerry-admin", [ssh, *manual.blocks(PAGE)], tmp_path)
    for each in (
        "rule: ip 10.0.0.0/24 (rw)",
        "kept, without a rule: @lab (ro)",
        r"Left \\10.0.0.2\homes as it is",
        "192.0.2.0/24",
    ):
        assert each in said
    admin = skerry.client("skerry-admin")
    (moved,) = admin.get("/share/v2/shares/detail")
    assert (moved["name"], moved["host"]) == ("projects", "skerry@gamma#pool1")
    assert "accounts" in machine.run("testparm -s")
    assert len(machine.path("/etc/exports.d/skerry.exports").read_text().splitlines()) == 1
