"""Volume types."""

from tests.volume.factories import (
    API,
    TYPES,
    make_group,
    make_type,
    make_volume,
)


def test_a_type_in_use_cannot_be_deleted(cloud):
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
