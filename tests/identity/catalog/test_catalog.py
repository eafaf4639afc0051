"""The service catalog."""

from tests.identity.factories import V3


def test_the_catalog_is_also_listed_as_services_and_endpoints(cloud):
    (service,) = cloud.admin.get(f"{V3}/services", type="image")["services"]
    found = cloud.admin.get(f"{V3}/endpoints", service_id=service["id"], interface="public")
    assert [each["url"] for each in found["endpoints"]] == ["http://127.0.0.1:5000/image"]


def test_an_added_service_is_in_the_catalog_with_the_project_s_id(cloud):
    admin = cloud.admin
    service = admin.post(f"{V3}/services", service={"type": "object-store", "name": "swift"})
    url, fields = "http://swift.example/v1/AUTH_%(project_id)s", {"service_id": service["id"]}
    fields |= {"interface": "public", "url": url}
    assert "Far" in admin.refused(
        400, "POST", f"{V3}/endpoints", endpoint=fields | {"region_id": "Far"}
    )
    admin.post(f"{V3}/endpoints", endpoint=fields | {"region": "Far"})
    (endpoint,) = cloud.demo.get(f"{V3}/auth/catalog")["catalog"][-1]["endpoints"]
    assert endpoint["url"] == f"http://swift.example/v1/AUTH_{cloud.demo.project_id}"

    assert endpoint["id"] in admin.refused(403, "DELETE", f"{V3}/regions/Far")
    assert "itself" in admin.refused(
        400, "PATCH", f"{V3}/regions/Far", region={"parent_region_id": "Far"}
    )
    admin.request("DELETE", f"{V3}/services/{service['id']}")
    admin.request("DELETE", f"{V3}/regions/Far")
    assert "Skerry's own" in admin.refused(403, "DELETE", f"{V3}/regions/RegionOne")
