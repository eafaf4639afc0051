import pytest

from skerry.volume.types.io_limits import resolve_io_limits
from tests.volume.factories import (
    API,
    TYPES,
    limited_type,
    make_group,
    make_type,
    make_volume,
    set_quota,
)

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


def test_a_type_in_use_stays(cloud):
    by_volume, by_group = make_type(cloud), make_type(cloud)
    volume = make_volume(cloud.demo, volume_type=by_volume)
    make_group(cloud.demo, volume_types=[by_group])
    for name in (by_volume, by_group, "__DEFAULT__"):
        assert "cannot be deleted" in cloud.admin.refused(400, "DELETE", f"{TYPES}/{name}")
    cloud.demo.remove(volume)
    cloud.admin.remove(f"{TYPES}/{by_volume}")


def test_a_tenant_sees_no_spec_or_type_that_is_not_theirs_to_see(cloud):
    name = make_type(cloud, multiattach="<is> True", volume_backend_name="alpha")
    assert cloud.demo.get(f"{TYPES}/{name}")["extra_specs"] == {"multiattach": "<is> True"}
    cloud.admin.put(f"{TYPES}/{name}", volume_type={"is_public": False})
    assert [each["name"] for each in cloud.demo.get(TYPES)] == ["__DEFAULT__"]
    assert f"volumes_{name}" not in cloud.demo.get(f"{API}/os-quota-sets/{cloud.demo.project_id}")
    for wrong in ({"multiattach": "often"}, {"provisioning:type": "medium"}):
        cloud.admin.refused(400, "POST", f"{TYPES}/{name}/extra_specs", extra_specs=wrong)


def test_a_types_quota_survives_its_renaming(cloud):
    set_quota(cloud, cloud.demo, **{f"volumes_{(name := make_type(cloud))}": 7})
    cloud.admin.put(f"{TYPES}/{name}", volume_type={"name": "gold"})
    own = f"{API}/os-quota-sets/{cloud.demo.project_id}"
    assert cloud.demo.get(own)["volumes_gold"] == 7
    assert "no quota" in cloud.admin.refused(400, "PUT", own, quota_set={f"volumes_{name}": 1})
    cloud.stranger.refused(403, "GET", own)
