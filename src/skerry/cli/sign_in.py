"""How the commands that are clients of the API find their credentials."""

import os
from collections.abc import Iterator
from pathlib import Path

import yaml

from skerry.cli.client import Client
from skerry.core.errors import Invalid, NotFound
from skerry.core.fields import Json
from skerry.node.state_directory import StateDirectory

_NEEDED = ("auth_url", "username", "password", "project_name")


def client(state_dir: Path | None, cloud: str) -> Client:
    return Client(_auth(state_dir, cloud))


def _auth(state_dir: Path | None, cloud: str) -> Json:
    """Return the credentials from the first clouds.yaml that has this cloud."""
    places = list(_places(state_dir))
    for path in filter(os.path.isfile, places):
        try:
            clouds = yaml.safe_load(path.read_bytes())["clouds"]
            if cloud not in clouds:
                continue
            given = clouds[cloud]["auth"]
            auth = {key: str(given[key]) for key in (*_NEEDED, *given)}
        except (KeyError, TypeError, yaml.YAMLError):
            raise Invalid(
                f"{path} must give the cloud '{cloud}' its {', '.join(_NEEDED)}."
            ) from None
        origin = auth["auth_url"].rstrip("/").removesuffix("/v3").removesuffix("/identity")
        return auth | {"auth_url": f"{origin}/identity/v3", "cacert": clouds[cloud].get("cacert")}
    raise NotFound(f"There is no cloud '{cloud}' in {' or '.join(map(str, places))}.")


def _places(state_dir: Path | None) -> Iterator[Path]:
    """Return where to look for clouds.yaml. A named place excludes the rest, which may be wrong."""
    named = os.environ.get("OS_CLIENT_CONFIG_FILE")
    if state_dir:
        yield StateDirectory(state_dir).clouds_yaml
    if named:
        yield Path(named)
    if not (state_dir or named):
        for directory in (Path.cwd(), Path.home() / ".config/openstack", Path("/etc/openstack")):
            yield directory / "clouds.yaml"
        yield StateDirectory(None).clouds_yaml
