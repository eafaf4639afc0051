"""QoS specs, and the I/O limits that they become."""

import pytest

from skerry.volume.types.io_limits import resolve_io_limits
from tests.volume.factories import API, TYPES, limited_type

QOS = f"{API}/qos-specs"


@pytest.mark.parametrize(
    ("specs", "limits"),
    [
        ({"read_bytes_sec": "1024", "colour": "red"}, {"bps-read": 1024}),
        ({"total_iops_sec": "0", "size_iops_sec": "4096"}, {"iops-size": 4096}),
        ({"total_iops_sec_per_gb": "5"}, {"iops-total": 50}),
        ({"total_iops_sec_per_gb": "5", "total_iops_sec_per_gb_min": "80"}, {"iops-total": 80}),
        (
            {"write_iops_sec_per_gb": "5", "write_iops_sec_max": "20"},
            {"iops-write": 50, "iops-write-max": 50},
        ),
    ],
)
def test_qos_specs_become_qemus_limits(specs, limits):
    assert resolve_io_limits(specs, size_gib=10) == limits


def test_limits_that_qemu_would_refuse_are_refused_when_they_are_set(cloud):
    for reason, keys in {
        "must be an integer": {"read_iops_sec": "fast"},
        "together with 'total_iops_sec'": {"read_iops_sec": 1, "total_iops_sec": 2},
        "must be set too": {"read_bytes_sec_max": 5},
        "'consumer'": {"consumer": "sideways"},
        "need a 'name'": {"name": " "},
    }.items():
        assert reason in cloud.admin.refused(400, "POST", QOS, qos_specs={"name": "q"} | keys)
    assert cloud.admin.get(QOS) == []


def test_a_type_has_one_set_of_qos_specs(cloud):
    admin, name = cloud.admin, limited_type(cloud, total_iops_sec=5)
    own = admin.get(f"{TYPES}/{name}")["qos_specs_id"]
    other = admin.post(QOS, qos_specs={"name": "other"})["qos_specs"]["id"]
    assert "already has" in admin.refused(400, "GET", f"{QOS}/{other}/associate?vol_type_id={name}")
    assert "'force'" in admin.refused(400, "DELETE", f"{QOS}/{own}")
    admin.request("DELETE", f"{TYPES}/{name}")
    admin.request("DELETE", f"{QOS}/{own}")
