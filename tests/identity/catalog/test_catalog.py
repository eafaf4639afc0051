"""The service catalog."""

from tests.identity.factories import V3


def test_the_catalog_is_also_listed_as_services_and_endpoints(cloud):
    (service,) = cloud.admin.get(f"{V3}/services", type="image")["services"]
    found = cloud.admin.get(f"{V3}/endpoints", service_id=service["id"], interface="public")
    assert [each["url"] for each in found["endpoints"]] == ["http://127.0.0.1:5000/image"]
