"""The host name that a server's guest is given, and that DNS knows it by."""

from collections.abc import Set

from skerry.compute.tables import SERVERS, Server
from skerry.core.database import Transaction
from skerry.network import dns_zones


def host_name_of(server: Server) -> str:
    return dns_zones.label(server.name) or f"server-{server.id}"


def host_names_by_server_id(tx: Transaction, server_ids: Set[str]) -> dict[str, str]:
    return {server.id: host_name_of(server) for server in SERVERS.all(tx, id=set(server_ids))}
