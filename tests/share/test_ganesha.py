"""Changing one export of many."""

from skerry.host import daemons
from skerry.share.drivers.btrfs.ganesha_config import Block, Configuration, id_of
from tests.share.factories import allow, deny, export_of, make_share
from tests.share.test_data import server_processes


def test_exports_change_without_a_reload(real_cloud, visit):
    user, host = real_cloud.demo, visit()
    make_share(user)
    export = export_of(user, share := make_share(user))
    allow(user, share, host.ip)
    assert host.access(export) == "rw"
    user.remove(share)
    assert host.access(export) is None
    (log,) = real_cloud.state.path.glob("shares/*/servers/*/nfs/ganesha.log")
    assert "SIGHUP" not in log.read_text()


def test_rules_hold_after_the_bus_has_died(real_cloud, visit):
    user, host = real_cloud.demo, visit()
    export = export_of(user, share := make_share(user))
    rule = allow(user, share, host.ip)
    (bus,) = server_processes(real_cloud, "dbus-daemon")
    daemons.terminate([bus])
    real_cloud.tend()
    assert host.access(export) == "rw"
    deny(user, share, rule)
    assert host.access(export) is None


def test_an_edit_finds_its_export_however_the_others_are_written(tmp_path):
    (tmp_path / "clients.conf").write_text("CLIENT { Clients = 10.0.0.1; }\n")
    others = (
        "EXPORT {\nExport_Id = 2;\nFSAL {\nName = VFS;\n}\nTag = after;\n}\n"
        'EXPORT {\n  Export_Id = 3;\n  %include "clients.conf"\n}\n'
        "EXPORT {\n  Export_Id = 4; } EXPORT { Export_Id = 5;\n}\n"
    )
    first, last = (Block("EXPORT", {"Export_Id": number}).render() for number in "16")
    main = tmp_path / "ganesha.conf"
    main.write_text(f"{first}\n{others}{last}\n")
    config = Configuration(main)
    assert [id_of(each) for each in config.top.blocks("EXPORT")] == [1, 2, 3, 4, 5, 6]
    assert config.export(2).value("Tag") == "after"
    assert config.export(3).block("CLIENT").value("Clients") == "10.0.0.1"
    main.write_text(config.edited(1, None)[1])
    assert Configuration(main).edited(6, None) == (main, others)
