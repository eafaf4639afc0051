"""Moving a server's attached shares along with its guest, in a live migration."""

from skerry.compute.drivers.live_migration import CANNOT_MIGRATE_SHARES
from skerry.compute.service import ComputeContext, ComputeService
from skerry.compute.tables import SHARE_ATTACHMENTS, Guest, Server
from skerry.core.database import Transaction
from skerry.core.errors import Conflict, NoValidHost, translate_error
from skerry.share.migrations import with_guest
from skerry.share.tables import SHARES, Share


def attached_shares(tx: Transaction, server_id: str) -> list[Share]:
    """Return them in the order of the guest's devices."""
    found = SHARE_ATTACHMENTS.all(tx, server_id=server_id)
    return [SHARES.get(tx, each.share_id) for each in found]


def require_shares_can_follow(service: ComputeService, tx: Transaction, server: Server) -> None:
    for share in attached_shares(tx, server.id):
        if not service.hosts[server.host or ""].features.migrates_shares:
            raise Conflict(CANNOT_MIGRATE_SHARES)
        for other in SHARE_ATTACHMENTS.all(tx, share_id=share.id):
            if other.server_id != server.id:
                raise Conflict(
                    f"Share {share.id} is also attached to server {other.server_id}, which would "
                    "lose it. Detach it from one of the two."
                )
        with_guest.require_can_follow(tx, share)


def hosts_unfit_for_shares(
    service: ComputeService, tx: Transaction, server: Server
) -> dict[str, str]:
    shares, found = attached_shares(tx, server.id), {}
    for host in service.hosts.values() if shares else ():
        if host.outage or host.name == server.host:
            continue
        if not host.features.migrates_shares:
            found[host.name] = "cannot migrate a virtiofs device"
        for share in shares:
            try:
                with_guest.choose_pool_on(service.shares, tx, share, host.node)
            except NoValidHost:
                found.setdefault(host.name, f"has no pool for share {share.id} on its node")
    return found


def start_share_migrations(ctx: ComputeContext, target: Guest) -> None:
    node = ctx.service.node_of(target)
    for each in SHARE_ATTACHMENTS.all(ctx.tx, server_id=target.server_id):
        share = SHARES.get(ctx.tx, each.share_id)
        with translate_error(NoValidHost, Conflict):  # There is room for each, but not for all.
            with_guest.start(ctx.on(ctx.service.shares), share, node, each.id)


def catch_up_shares(service: ComputeService, server_id: str) -> None:
    for share in _read_shares(service, server_id):
        with_guest.catch_up(service.shares, share.id)


def hand_over_shares(service: ComputeService, target: Guest) -> None:
    """Give the target all that the source has written. That must be paused, and stay so."""
    if shares := _read_shares(service, target.server_id):
        directories = [with_guest.finish_copy(service.shares, share.id) for share in shares]
        service.hypervisor(target.host).provide_shares(target.id, directories)


def cut_over_shares(service: ComputeService, tx: Transaction, server_id: str) -> None:
    for share in attached_shares(tx, server_id):
        with_guest.cut_over(service.shares, tx, share.id)


def cancel_share_migrations(service: ComputeService, tx: Transaction, server_id: str) -> None:
    for share in attached_shares(tx, server_id):
        with_guest.cancel(service.shares, tx, share.id)


def _read_shares(service: ComputeService, server_id: str) -> list[Share]:
    with service.db.read() as tx:
        return attached_shares(tx, server_id)
