"""The metadata definitions, held against what servers accept."""

from skerry.compute.hardware.properties import read_extra_specs, read_image_properties
from skerry.image.metadefs.namespaces import FLAVOR, IMAGE

NAMESPACES = "/image/v2/metadefs/namespaces"
SAMPLES = {"integer": ["2"], "boolean": ["true", "false"], "string": ["text"]}


def offered(user, resource_type):
    """Yield each property with each value, asking as Horizon does."""
    path = f"{NAMESPACES}?resource_types={resource_type}&limit=2&sort_key=namespace&sort_dir=asc"
    while path:
        page = user.get(path)
        for each in page["namespaces"]:
            namespace = user.get(f"{NAMESPACES}/{each['namespace']}", resource_type=resource_type)
            for name, field in namespace["properties"].items():
                yield from ((name, value) for value in field.get("enum") or SAMPLES[field["type"]])
        path = "next" in page and f"/image{page['next']}"


def test_every_value_that_is_offered_takes_effect(cloud):
    specs, properties = (list(offered(cloud.demo, kind)) for kind in (FLAVOR, IMAGE))
    assert {("hw:tpm_version", "2.0"), ("os:secure_boot", "required")} <= {*specs}
    for name, value in specs:
        assert read_extra_specs({name: value}) == {name: value}
    properties.remove(("os_shutdown_timeout", "2"))  # It is not about hardware.
    for name, value in properties:
        assert read_image_properties({name: value}, {}, config_drive=False)[name] == value
