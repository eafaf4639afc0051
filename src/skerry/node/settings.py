import ipaddress
import re
from typing import Literal

from skerry.compute.settings import ComputeSettings
from skerry.core.fields import Label, Section
from skerry.identity.settings import IdentitySettings
from skerry.image.settings import ImageSettings
from skerry.network.settings import NetworkSettings
from skerry.share.settings import ShareSettings
from skerry.volume.settings import VolumeSettings


class ApiSettings(Section, frozen=True):
    blueprint_replies: bool = False


class Settings(Section, frozen=True):
    listen: str = "127.0.0.1:5000"
    profile: Literal["single", "lab"] = "single"
    simulate: bool = False
    database: str | None = None  # By default, SQLite in the state directory.
    node: Label = "skerry"
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    api: ApiSettings = ApiSettings()
    identity: IdentitySettings = IdentitySettings()
    image: ImageSettings = ImageSettings()
    network: NetworkSettings = NetworkSettings()
    volume: VolumeSettings = VolumeSettings()
    share: ShareSettings = ShareSettings()
    compute: ComputeSettings = ComputeSettings()

    def __post_init__(self) -> None:
        split_address(self.listen)
        if self.database and not re.match(r"postgresql(\+psycopg)?://", self.database):
            raise ValueError("database must be a URL that begins with postgresql://")


def split_address(listen: str) -> tuple[str, int]:
    host, _, port = listen.rpartition(":")
    host = "127.0.0.1" if host == "localhost" else host.removeprefix("[").removesuffix("]")
    try:
        if 0 <= int(port) <= 65535:
            return str(ipaddress.ip_address(host)), int(port)
    except ValueError:
        pass
    raise ValueError(f"listen must be ADDRESS:PORT, such as 127.0.0.1:5000, not '{listen}'")
