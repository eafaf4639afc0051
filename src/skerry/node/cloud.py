"""The services, wired together."""

from pathlib import Path
from typing import Any

from skerry.compute import operations as compute_operations
from skerry.compute.caretaker import ComputeCaretaker
from skerry.compute.consumer import GuestConsumer
from skerry.compute.quotas import ComputeQuotas
from skerry.compute.service import ComputeService
from skerry.core.caretaker import Caretaker
from skerry.core.clock import Clock
from skerry.core.database import Database
from skerry.core.engine import Engine, StepWrapper, run_plainly
from skerry.core.quota import Quota
from skerry.identity.service import CatalogEntry, IdentityService
from skerry.image import operations as image_operations
from skerry.image.caretaker import ImageCaretaker
from skerry.image.service import ImageService
from skerry.network.caretaker import NetworkCaretaker
from skerry.network.service import NetworkService
from skerry.node.backends import Backends
from skerry.node.settings import Settings
from skerry.node.state import StateDirectory
from skerry.placement import policy
from skerry.share import operations as share_operations
from skerry.share.caretaker import ShareCaretaker
from skerry.share.service import ShareService
from skerry.storage.pools import Pools
from skerry.volume import operations as volume_operations
from skerry.volume.caretaker import VolumeCaretaker
from skerry.volume.service import VolumeService

_CATALOG = (
    CatalogEntry("identity", "keystone", "/identity/v3"),
    CatalogEntry("image", "glance", "/image"),
    CatalogEntry("network", "neutron", "/network"),
    CatalogEntry("block-storage", "cinder", "/volume/v3"),
    CatalogEntry("volumev3", "cinderv3", "/volume/v3"),
    CatalogEntry("compute", "nova", "/compute/v2.1"),
    CatalogEntry("shared-file-system", "manila", "/share/v2"),
    CatalogEntry("sharev2", "manilav2", "/share/v2"),
)


class Cloud:
    """Making one starts nothing, so commands other than `up` use it too."""

    def __init__(
        self,
        state: StateDirectory,
        settings: Settings,
        clock: Clock | None = None,
        wrap_step: StepWrapper = run_plainly,
    ) -> None:
        self.state = state
        self.settings = settings
        self.backends = backends = Backends(state.path, settings)
        self.db = db = Database(settings.database or state.database, clock or Clock())
        self.engine = engine = Engine(db, settings.node, wrap_step)
        self.identity = IdentityService(db, settings.identity, _CATALOG)
        self.images = ImageService(db, engine, settings.image, state.path / "images")
        self.network = NetworkService(
            db,
            settings.network,
            Quota("network", settings.network.quota),
            backends.network,
            state.path / "networks" / ".wiring",
        )
        self.volumes = VolumeService(
            db,
            engine,
            Quota("volume", settings.volume.quota),
            Pools("volume", settings.node, backends.volumes),
            settings.volume,
            self.images,
            policy.load(settings.volume.scheduler_filters, settings.volume.scheduler_weighers),
            Path(settings.volume.image_conversion_dir or state.path / "conversions"),
        )
        self.shares = ShareService(
            db,
            engine,
            Quota("share", settings.share.quota),
            Pools("share", settings.node, backends.shares),
            settings.share,
            self.network,
            settings.api.blueprint_replies,
        )
        self.compute = ComputeService(
            db,
            engine,
            settings.compute,
            ComputeQuotas(settings.compute.quota),
            {host.name: host for host in backends.hosts},
            self.images,
            self.network,
            self.volumes,
        )
        self.volumes.consumers.append(GuestConsumer(self.compute))
        engine.register(self.images, image_operations)
        engine.register(self.volumes, volume_operations)
        engine.register(self.shares, share_operations)
        engine.register(self.compute, compute_operations)
        # They start in this order and halt in the reverse, so guests find their mounts served.
        self.caretakers: list[Caretaker[Any]] = [
            ImageCaretaker(self.images),
            NetworkCaretaker(self.network),
            VolumeCaretaker(self.volumes),
            ShareCaretaker(self.shares),
            ComputeCaretaker(self.compute),
        ]

    def close(self) -> None:
        for caretaker in self.caretakers:
            caretaker.close()
        self.db.close()
