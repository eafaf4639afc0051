"""The top level of the settings, which holds those of every service."""

import ipaddress
import re
from contextlib import suppress
from typing import Annotated, Literal

from msgspec import Meta

from skerry.backup.settings import BackupSettings
from skerry.cluster.settings import ClusterSettings
from skerry.compute.settings import ComputeSettings
from skerry.core.backend import ANY_NODE, DEFAULT_NODE
from skerry.core.fairness import WorkSettings
from skerry.core.fields import Label, Section
from skerry.identity.settings import IdentitySettings
from skerry.image.settings import ImageSettings
from skerry.network.settings import NetworkSettings
from skerry.share.settings import ShareSettings
from skerry.volume.settings import VolumeSettings

_PEER_PORT = 5001
_PUBLIC_URL = r"https?://([A-Za-z0-9_.-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?(/[A-Za-z0-9_.~-]*)*"


class ApiSettings(Section, frozen=True):
    blueprint_replies: bool = False
    """Answer as Manila's and Cinder's blueprints say, in five places where releases differ."""


class Settings(Section, frozen=True):
    listen: str = "127.0.0.1:5000"
    """The one address of every service. Port 0 takes any that is free."""
    tls_cert: str | None = None
    """The file of a certificate chain in PEM, read at start. TLS 1.2 and 1.3 are served."""
    tls_key: str | None = None
    """The file of its key, without a passphrase."""
    allow_plain_http: bool = False
    """Listen beyond loopback in the clear, as behind a proxy on another machine."""
    public_url: str | None = None
    """The start of every URL in the catalog, in links and in `clouds.yaml`. It may have a path,
    which the proxy strips. By default, URLs follow the request's `Host` header."""
    profile: Literal["single", "lab"] = "single"
    """The back ends and hosts to start with. A later start remembers it."""
    simulate: bool = False
    """Use drivers that only keep files. A state directory stays real or simulated."""
    database: str | None = None
    """A `postgresql://` URL. By default, SQLite in the state directory. `skerry migrate-db` moves
    the records from there."""
    node: Label = DEFAULT_NODE
    """The first part of host names, as in `skerry@alpha#pool1`. It cannot change."""
    advertise: str | None = None
    """The IP address at which other nodes reach this one, with a port if that is not 5001. Without
    it, a node runs alone."""
    log_level: Literal["debug", "info", "warning", "error"] = "info"
    """The least that is logged."""
    log_format: Literal["text", "json"] = "text"
    """With `json`, each line is an object."""
    metrics_token: Annotated[str, Meta(min_length=16)] | None = None
    """A secret that opens `/metrics` and nothing else. Set it in the file, since other users can
    read a command line."""
    reserve_mib: Annotated[int, Meta(ge=0, le=1 << 20)] = 256
    """Room on the state directory's disk that is set aside, so that Skerry works when tenants have
    filled the rest. It is at most an eighth of the disk, and 32 in a simulated cloud."""
    usage_interval: Annotated[int, Meta(ge=2, le=86400)] = 3600
    """The seconds between two samples of how much each pool and share holds."""
    api: ApiSettings = ApiSettings()
    cluster: ClusterSettings = ClusterSettings()
    work: WorkSettings = WorkSettings()
    identity: IdentitySettings = IdentitySettings()
    image: ImageSettings = ImageSettings()
    network: NetworkSettings = NetworkSettings()
    volume: VolumeSettings = VolumeSettings()
    share: ShareSettings = ShareSettings()
    compute: ComputeSettings = ComputeSettings()
    backup: BackupSettings = BackupSettings()

    def __post_init__(self) -> None:
        split_address(self.listen)
        if self.public_url and not re.fullmatch(_PUBLIC_URL, self.public_url):
            raise ValueError("public_url must be a URL such as https://cloud.example:8443")
        if self.database and not re.match(r"postgresql(\+psycopg)?://", self.database):
            raise ValueError("database must be a URL that begins with postgresql://")
        if self.node == ANY_NODE:
            raise ValueError(f"node cannot be '{ANY_NODE}', which names shared back ends")
        if self.peer_address and not self.database:
            raise ValueError("advertise needs a database in PostgreSQL, which all nodes share")
        backends = (*self.volume.backends.values(), *self.share.backends.values())
        if not self.advertise and any(each.shared and each.enabled for each in backends):
            raise ValueError("a shared back end needs advertise")

    @property
    def peer_address(self) -> str | None:
        """The address in `advertise`, with the default port added if it has none."""
        if self.advertise is None:
            return None
        for text in (f"[{self.advertise.strip('[]')}]:{_PEER_PORT}", self.advertise):
            with suppress(ValueError):
                host, port = split_address(text)
                if port and not ipaddress.ip_address(host).is_unspecified:
                    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        raise ValueError("advertise must be one IP address of this machine, or ADDRESS:PORT")

    @property
    def public_origin(self) -> str | None:
        return self.public_url.rstrip("/") if self.public_url else None


def split_address(listen: str) -> tuple[str, int]:
    host, _, port = listen.rpartition(":")
    host = "127.0.0.1" if host == "localhost" else host.removeprefix("[").removesuffix("]")
    try:
        if 0 <= int(port) <= 65535:
            return str(ipaddress.ip_address(host)), int(port)
    except ValueError:
        pass
    raise ValueError(f"listen must be ADDRESS:PORT, such as 127.0.0.1:5000, not '{listen}'")
