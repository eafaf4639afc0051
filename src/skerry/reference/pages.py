"""The list of the reference's pages."""

from skerry.compute.api import API as COMPUTE
from skerry.identity.api import API as IDENTITY
from skerry.image.api import API as IMAGE
from skerry.network.api import API as NETWORK
from skerry.node.api import SKERRY
from skerry.reference import commands, errors, routes, settings
from skerry.share.api import API as SHARE
from skerry.volume.api import API as VOLUME

_APIS = {
    "share": ("Shares API (Manila)", SHARE),
    "volume": ("Volumes API (Cinder)", VOLUME),
    "compute": ("Compute API (Nova)", COMPUTE),
    "identity": ("Identity API (Keystone)", IDENTITY),
    "image": ("Images API (Glance)", IMAGE),
    "network": ("Networks API (Neutron)", NETWORK),
    "skerry": ("Skerry's own API", SKERRY),
}


def render() -> dict[str, str]:
    """Return the text of each page, by its file's name."""
    pages = {f"{name}-api.md": routes.page(*each) for name, each in _APIS.items()}
    pages["errors.md"] = errors.page({name: each for name, (_, each) in _APIS.items()})
    return pages | {"commands.md": commands.page(), "settings.md": settings.page()}
