"""Building every service of a node, and connecting them to each other."""

from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from skerry.backup.hooks import BackupHooks
from skerry.backup.service import BackupService
from skerry.cluster.cluster import Cluster
from skerry.cluster.file_transfer import FileTransfer, FileTransferHooks
from skerry.cluster.stats_poller import StatsHooks
from skerry.cluster.tables import Node
from skerry.compute import dependents as compute_dependents
from skerry.compute import operations as compute_operations
from skerry.compute import routing as compute_routing
from skerry.compute.consoles.connect import NodeConsoles
from skerry.compute.guests.volume_consumer import GuestConsumer, consumer_node
from skerry.compute.hooks import ComputeHooks
from skerry.compute.metadata import requests as metadata_service
from skerry.compute.metadata.host_names import host_names_by_server_id, host_of_server
from skerry.compute.quotas.enforce import ComputeQuotas
from skerry.compute.scheduler.capacity import disk_users
from skerry.compute.service import ComputeService
from skerry.core.backend import Registry
from skerry.core.clock import Clock
from skerry.core.database import Database
from skerry.core.dependents import Dependents
from skerry.core.engine import Engine, StepWrapper, run_plainly
from skerry.core.quota import Quota
from skerry.core.service_hooks import ServiceHooks
from skerry.host.machine import SENDER_TARGET, Machine
from skerry.host.rpc import transport, versions
from skerry.host.streams import Sender
from skerry.identity.service import CatalogEntry, IdentityService
from skerry.image import operations as image_operations
from skerry.image.hooks import ImageHooks
from skerry.image.images.store import ImageStore
from skerry.image.service import ImageService
from skerry.network.drivers.linux_bridge.vxlan import Overlay
from skerry.network.drivers.protocol import NetworkDriver
from skerry.network.hooks import NetworkHooks
from skerry.network.service import NetworkService
from skerry.network.sync import NetworkSync
from skerry.node import saved_records
from skerry.node.backends import Backends
from skerry.node.disk_reserve import Reserve, ReserveHooks
from skerry.node.remote_backends import RemoteBackends
from skerry.node.settings import Settings
from skerry.node.state_directory import StateDirectory
from skerry.placement import enabled_filters
from skerry.schedule import operations as schedule_operations
from skerry.schedule.hooks import ScheduleHooks
from skerry.schedule.service import ScheduleService
from skerry.share import dependents as share_dependents
from skerry.share import operations as share_operations
from skerry.share import routing as share_routing
from skerry.share.hooks import ShareHooks
from skerry.share.service import ShareService
from skerry.storage.disks import SharedDisks
from skerry.storage.pools import Pools
from skerry.volume import dependents as volume_dependents
from skerry.volume import operations as volume_operations
from skerry.volume import routing as volume_routing
from skerry.volume.drivers.nbd_clients import NbdClients
from skerry.volume.hooks import VolumeHooks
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
    """All of a node's services. Making this starts nothing, so other commands use it too."""

    def __init__(
        self,
        state: StateDirectory,
        settings: Settings,
        clock: Clock | None = None,
        wrap_step: StepWrapper = run_plainly,
    ) -> None:
        self.state = state
        self.settings = settings

        self.reserve = reserve = Reserve(state, settings)
        reserve.make_room()  # Even opening the database takes some.
        self.db = db = Database(settings.database or state.database, clock or Clock())
        own = Node(
            id=settings.node,
            address=settings.peer_address,
            version=version("skerry"),
            rpc_version=versions.VERSION,
            simulated=settings.simulate,
        )
        self.cluster = cluster = Cluster(db, Machine(state.path), own, settings.cluster)
        self.backends = backends = Backends(state.path, settings, _overlay(cluster))
        self.disks = disks = SharedDisks()
        self.stats_pollers = StatsHooks(
            [*backends.stats_pollers, reserve.stats], settings.cluster.node_timeout
        )
        peers = cluster if cluster.is_joined else None
        wrap_step = reserve.before_steps(wrap_step)
        self.engine = engine = Engine(db, settings.node, wrap_step, peers, settings.work)
        dependents = Dependents(volume_dependents, share_dependents, compute_dependents)
        self.backups = BackupService(
            db,
            settings.node,
            backends.repository,
            state.path / "repository-scratch",
            lambda directory: saved_records.write(
                state, settings, db, self.service_hooks, directory
            ),
        )
        self.backup_hooks = BackupHooks(self.backups)
        self.images = ImageService(
            db, engine, dependents, cluster, settings.image, state.path / "images"
        )
        self.identity = IdentityService(db, settings.identity, _CATALOG, self.images.quota)
        self.network = NetworkService(
            db,
            cluster,
            settings.network,
            Quota("network", settings.network.quota),
            backends.network,
            state.path / "networks" / ".wiring",
        )
        self.volumes = VolumeService(
            db,
            engine,
            dependents,
            cluster,
            Quota("volume", settings.volume.quota),
            Pools("volume", settings.node, backends.volumes, disks),
            settings.volume,
            self.images,
            enabled_filters.load(
                settings.volume.scheduler_filters, settings.volume.scheduler_weighers
            ),
            Path(settings.volume.image_conversion_dir or state.path / "conversions"),
            backends.nbd_clients,
            settings.api.blueprint_replies,
            backups=self.backups,
        )
        self.shares = ShareService(
            db,
            engine,
            dependents,
            cluster,
            Quota("share", settings.share.quota),
            Pools("share", settings.node, backends.shares, disks),
            settings.share,
            self.network,
            settings.api.blueprint_replies,
            backups=self.backups,
        )
        self.compute = ComputeService(
            db,
            engine,
            dependents,
            cluster,
            settings.compute,
            ComputeQuotas(settings.compute.quota),
            Registry(settings.node, backends.hosts),
            self.images,
            self.network,
            self.volumes,
            self.shares,
            disks=disks,
        )
        self.schedules = ScheduleService(
            db, engine, dependents, self.backups, self.images, self.volumes, self.shares
        )
        disks.sources.append(partial(disk_users, self.compute))
        self.volumes.consumers.append(consumer := GuestConsumer(self.compute))
        self.volumes.consumer_nodes.append(partial(consumer_node, self.compute))
        self.network.devices.host_names = host_names_by_server_id
        self.network.devices.host_of = host_of_server
        self.network.devices.respond = partial(metadata_service.respond, db)
        self.remote_backends = RemoteBackends(
            cluster, self.volumes.pools.backends, self.shares.pools.backends, self.compute.hosts
        )
        # Other nodes call these by name, so the names belong to the RPC version.
        cluster.rpc.export("network_driver", backends.network.driver, NetworkDriver)
        cluster.rpc.export("network_sync", NetworkSync(self.network))
        cluster.rpc.export("remote_volumes", backends.nbd_clients, NbdClients)
        cluster.rpc.export("volume_consumers", consumer)
        cluster.rpc.export("consoles", NodeConsoles(self.compute))
        cluster.rpc.export("image_copies", ImageStore(self.images))
        cluster.rpc.export("file_transfer", FileTransfer(cluster.machine))
        cluster.rpc.export(SENDER_TARGET, Sender())
        engine.register(self.images, image_operations)
        engine.register(self.volumes, volume_operations, volume_routing.backend_of)
        engine.register(self.shares, share_operations, share_routing.backend_of)
        engine.register(self.compute, compute_operations, compute_routing.host_of)
        engine.register(self.schedules, schedule_operations)
        # These start in this order and stop in the reverse, so guests stop before their storage.
        self.service_hooks: list[ServiceHooks[Any]] = [
            self.stats_pollers,
            ReserveHooks(reserve, db, simulated=settings.simulate),
            FileTransferHooks(cluster.machine),
            self.backup_hooks,
            ImageHooks(self.images),
            NetworkHooks(self.network),
            VolumeHooks(self.volumes),
            ShareHooks(self.shares),
            ComputeHooks(self.compute),
            ScheduleHooks(self.schedules),
        ]

    def close(self) -> None:
        for hooks in self.service_hooks:
            hooks.close()
        self.cluster.locks.close()
        self.db.close()


def _overlay(cluster: Cluster) -> Overlay | None:
    def peers() -> list[str]:
        others = (node for node in cluster.members if node.id != cluster.name)
        return [cluster.host_of(node.id) for node in others if not node.fenced]

    if cluster.own.address is None:
        return None
    return Overlay(
        transport.split_address(cluster.own.address)[0], cluster.settings.vxlan_port, peers
    )
