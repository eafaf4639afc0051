"""The host name that a server's guest is given, and that DNS knows it by."""

from collections.abc import Set
from typing import Any

import sqlalchemy as sa

from skerry.compute.tables import SERVERS, Server
from skerry.core.database import Transaction
from skerry.network import dns_zones


def host_name_of(server: Server) -> str:
    return server.hostname or _label(server, server.name)


def host_names_by_server_id(tx: Transaction, server_ids: Set[str]) -> dict[str, str]:
    """A network's resolver has its own domain, so it takes only the first part of a full name."""
    servers = SERVERS.all(tx, id=set(server_ids))
    return {each.id: _label(each, host_name_of(each).partition(".")[0]) for each in servers}


def host_of_server(server_id: sa.Column[Any]) -> sa.ColumnElement[Any]:
    return sa.select(SERVERS.c.host).where(SERVERS.c.id == server_id).scalar_subquery()


def _label(server: Server, name: str) -> str:
    return dns_zones.label(name) or f"server-{server.id}"
