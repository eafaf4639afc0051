"""Tempest's configuration: versions, back ends, flavors and images as the cloud has them."""

import configparser
import json
import sys
from pathlib import Path

from conformance.cloud import Cloud

Settings = dict[str, dict[str, object]]

_BLANK_DISK_BYTES = 2**20


def learn(cloud: Cloud, share_servers: bool, image: Path | None, out: Path) -> Settings:
    _refuse_dns_forwarding(cloud, image)
    flavors = sorted(cloud.get("/compute/v2.1/flavors/detail")["flavors"], key=lambda f: f["ram"])
    pools = _capabilities(cloud, "/volume/v3/scheduler-stats/get_pools?detail=true")
    volume_backends = sorted({pool["volume_backend_name"] for pool in pools})
    public = cloud.get("/network/v2.0/networks?router:external=true")["networks"][0]
    extensions = [each["alias"] for each in cloud.get("/network/v2.0/extensions")["extensions"]]
    return {
        "DEFAULT": {"log_dir": out, "log_file": "tempest.log"},
        "oslo_concurrency": {"lock_path": out / "locks"},
        "identity": {"uri_v3": cloud.auth["auth_url"]},
        "auth": {
            "admin_username": cloud.auth["username"],
            "admin_password": cloud.auth["password"].replace("$", "$$"),
            "admin_project_name": cloud.auth["project_name"],
            "admin_domain_name": "Default",
            "create_isolated_networks": True,
        },
        "service_available": dict.fromkeys(("manila", "cinder", "nova", "glance", "neutron"), True),
        "compute": {
            "max_microversion": cloud.highest_version("compute"),
            "flavor_ref": flavors[0]["id"],
            "flavor_ref_alt": flavors[1]["id"],
            "image_ref": _image_id(cloud, "tempest_image_ref", image),
            "image_ref_alt": _image_id(cloud, "tempest_image_ref_alt", image),
        },
        "network": {"public_network_id": public["id"], "floating_network_name": public["name"]},
        "network-feature-enabled": {"api_extensions": ",".join(extensions)},
        "volume": {
            "max_microversion": cloud.highest_version("volume"),
            "backend_names": ",".join(volume_backends),
            "volume_type_multiattach": _multiattach_type(cloud),
            "storage_protocol": pools[0]["storage_protocol"],
            "vendor_name": pools[0]["vendor_name"],
        },
        "volume-feature-enabled": {"multi_backend": len(volume_backends) > 1},
        "share": _shares(cloud, share_servers),
    }


def write(path: Path, fixed: Path, learnt: Settings, overrides: list[str]) -> None:
    config = configparser.ConfigParser(interpolation=None, default_section="none")
    config.read(fixed)
    config.read_dict(learnt)
    for override in overrides:
        name, _, value = override.partition("=")
        section, _, key = name.partition(".")
        config.read_dict({section: {key: value}})
    with path.open("w") as file:
        config.write(file)


def _refuse_dns_forwarding(cloud: Cloud, image: Path | None) -> None:
    """Tempest makes routers with gateways, so a guest that boots would reach the upstreams."""
    earlier = cloud.get("/image/v2/images?name=tempest_image_ref&status=active")["images"]
    guests_boot = image or any(each["size"] > _BLANK_DISK_BYTES for each in earlier)
    if guests_boot and (upstreams := cloud.get("/skerry/v1/status")["status"]["dns_upstreams"]):
        sys.exit(
            f"This cloud would forward the DNS queries of Tempest's guests to {upstreams[0]}. "
            "Start it with --set 'network.dns_upstreams=[]'."
        )


def _capabilities(cloud: Cloud, path: str) -> list[dict]:
    return [pool["capabilities"] for pool in cloud.get(path)["pools"]]


def _shares(cloud: Cloud, share_servers: bool) -> dict[str, object]:
    mode = "driver_handles_share_servers"
    pools = _capabilities(cloud, "/share/v2/scheduler-stats/pools/detail")
    names = sorted({pool["share_backend_name"] for pool in pools if pool[mode] == share_servers})
    default = cloud.get("/share/v2/types/default")["share_type"]
    default_fits = default["extra_specs"][mode].lower() == str(share_servers).lower()
    return {
        "max_api_microversion": cloud.highest_version("share"),
        "multitenancy_enabled": share_servers,
        "create_networks_when_multitenancy_enabled": share_servers,
        "multi_backend": len(names) > 1,
        "backend_names": ",".join(names),
        "default_share_type_name": default["name"] if default_fits else "",
    }


def _multiattach_type(cloud: Cloud) -> str:
    name = "tempest_multiattach"
    if all(each["name"] != name for each in cloud.get("/volume/v3/types")["volume_types"]):
        fields = {"name": name, "extra_specs": {"multiattach": "<is> True"}}
        cloud.send("POST", "/volume/v3/types", {"volume_type": fields})
    return name


def _image_id(cloud: Cloud, name: str, source: Path | None) -> str:
    """Find the public image of this name, or upload it: the file, or else a blank disk."""
    if found := cloud.get(f"/image/v2/images?name={name}&status=active")["images"]:
        return found[0]["id"]
    data = source.read_bytes() if source else bytes(_BLANK_DISK_BYTES)
    kind = "qcow2" if data.startswith(b"QFI\xfb") else "raw"
    fields = {"name": name, "disk_format": kind, "container_format": "bare", "visibility": "public"}
    image_id = json.load(cloud.send("POST", "/image/v2/images", fields))["id"]
    cloud.send("PUT", f"/image/v2/images/{image_id}/file", data)
    return image_id
