"""Reading settings from their sources, in order of precedence."""

import re

import pytest

from skerry.core.errors import Invalid
from skerry.node import configuration


def load(tmp_path, content, *assignments):
    (file := tmp_path / "skerry.toml").write_bytes(content)
    return configuration.load(file, assignments, {}, {})


def test_set_overrides_the_file_which_overrides_the_profile(tmp_path):
    text = b'profile = "lab"\n[share.backends.beta]\ncapacity_gib = 5\nreserved_percentage = 7\n'
    beta = load(tmp_path, text, "share.backends.beta.capacity_gib=9").share.backends["beta"]
    assert (beta.storage_availability_zone, beta.reserved_percentage) == ("az2", 7)
    assert beta.capacity_gib == 9


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_from_windows_read_like_clean_ones(tmp_path, encoding):
    text = '[share.backends.alpha]\r\nstorage_availability_zone = "Zürich"\r\n'
    settings = load(tmp_path, text.encode(encoding))
    assert settings.share.backends["alpha"].storage_availability_zone == "Zürich"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"lisen = 1", "no setting 'lisen'. The nearest is 'listen'"),
        (b"shutdown_timeout = 1", "The nearest is 'compute.shutdown_timeout'"),
        (b"[share.backends.a]\npool = []", "The nearest is 'share.backends.a.pools'"),
        (b"[share.backends.a]\ncapacity_gib = 0", "'share.backends.a.capacity_gib'"),
        (b'[share.backends."../a"]', "'share.backends"),
        (b'listen = "everywhere"', "ADDRESS:PORT"),
        (b'profile = "LAB"', "'profile': 'LAB' is none of lab, single"),
        (b'advertise = "10.0.0.1"', "needs a database in PostgreSQL"),
        (b'database = "postgresql://"\nadvertise = "0.0.0.0"', "one IP address"),
        (b"[share", "not valid TOML"),
        (b"node = '\xe9'", "not in UTF-8"),
    ],
)
def test_a_wrong_file_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(Invalid, match=re.escape(cause)):
        load(tmp_path, content)
