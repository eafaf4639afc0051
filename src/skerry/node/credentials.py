"""Reading a cloud's own clouds.yaml."""

import yaml

from skerry.core.errors import Invalid
from skerry.core.fields import Json
from skerry.node.state_directory import StateDirectory

MEMBER_CLOUD, ADMIN_CLOUD = "skerry", "skerry-admin"


def read(state: StateDirectory) -> Json:
    try:
        document: Json = yaml.safe_load(state.clouds_yaml.read_bytes())
        if all(document["clouds"][name]["auth"].keys() for name in (MEMBER_CLOUD, ADMIN_CLOUD)):
            return document
    except (AttributeError, KeyError, TypeError, yaml.YAMLError):
        pass
    raise Invalid(
        f"{state.clouds_yaml} lacks the clouds {MEMBER_CLOUD} and {ADMIN_CLOUD}. "
        "Delete it, and `skerry up` writes one with new passwords."
    )
