"""Reading and editing Ganesha's configuration."""

import pytest

from skerry.core.errors import DriverError
from skerry.share.drivers.btrfs.nfs.configuration import Configuration, id_of
from skerry.share.drivers.btrfs.nfs.syntax import Block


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


@pytest.mark.parametrize(
    ("written", "export_id"),
    [("010", 8), ("0x10", 16), ("~ 1", 65534), ("", 1), ("65536", None), ('"7"', None)],
)
def test_an_id_is_read_as_ganesha_reads_it(tmp_path, written, export_id):
    (main := tmp_path / "ganesha.conf").write_text(f"EXPORT {{ Export_Id = {written}; }}")
    assert id_of(Configuration(main).top.block("EXPORT")) == export_id


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("\ufeffEXPORT {}", "line 1 .* byte order mark"),
        ("LOG {}\nEXPORT {\n", "line 2 .* EXPORT is not closed"),
        ("%url rados://pool/object\n", "an object in Ceph"),
        ("%include ganesha.conf\n", "more than once"),
        ("%dir missing\n", "missing cannot be read"),
    ],
)
def test_what_cannot_be_read_is_named(tmp_path, text, reason):
    (main := tmp_path / "ganesha.conf").write_text(text, encoding="utf-8")
    with pytest.raises(DriverError, match=reason):
        Configuration(main)
