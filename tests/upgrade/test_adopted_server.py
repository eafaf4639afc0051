"""The release kept copies of an administrator's files where `%dir` made Ganesha load them."""

import pytest

from skerry.cli.demo.process import SkerryProcess
from skerry.core.errors import DriverError
from tests.share import factories as make
from tests.share import filer as hand_made
from tests.share.adoption import cat, plug_in, users
from tests.support.machine import sweep

pytestmark = [pytest.mark.slow, pytest.mark.root]


@pytest.mark.parametrize("reboots", [False, True])
def test_a_client_that_the_release_failed_to_revoke_loses_access(
    release, state_dir, tmp_path, reboots
):
    skerry = SkerryProcess(state_dir, ["--profile", "lab"])
    with hand_made.built(tmp_path / "office") as filer:
        texts = [hand_made.export(n, filer.add_subvolume(f"s{n}"), f"/s{n}") for n in (1, 2)]
        directory = filer.split_exports(f"%dir {filer.home}/exports.d", *texts)
        try:
            with release.installed_for(skerry):
                skerry.start()
                plug_in(filer, skerry)
                skerry.run("adopt", filer.name, "--apply")
                user, _ = users(skerry)
                (share,) = user.get(make.SHARES, name="s1")
                (rule,) = user.get(make.RULES, share_id=share["id"])
                make.deny(user, f"{make.SHARES}/{share['id']}", rule)
                assert len(list(directory.iterdir())) > 2
                skerry.stop()
            if reboots:
                filer.lose_power()
                sweep(state_dir)
            skerry.start()

            assert cat(skerry, "/s2/note") == "s2"
            with pytest.raises(DriverError, match="NFS4ERR"):
                cat(skerry, "/s1/note")
            make.allow(user, f"{make.SHARES}/{share['id']}", "10.0.0.50")
            assert cat(skerry, "/s1/note") == "s1"
            if not reboots:
                assert sorted(file.name for file in directory.iterdir()) == ["0.conf", "1.conf"]
                (copy,) = state_dir.glob(f"shares/*/servers/*/originals{directory}/0.conf")
                assert copy.read_text() == texts[0]
        finally:
            skerry.stop()
