"""`skerry adopt`: a client of the public API, signed in as the administrator."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import msgspec

from skerry.cli import printing
from skerry.cli.client import Client, Refused
from skerry.core.fields import Json
from skerry.node.credentials import ADMIN_CLOUD
from skerry.node.state_directory import StateDirectory
from skerry.share.drivers.joining import ACTIVE_DIRECTORY
from skerry.share.drivers.protocol import PER_USER, REPLICATION, SIZE_ENFORCED, FoundShare
from skerry.share.servers.addresses import PORT_OWNER
from skerry.share.servers.survey import MatchingNetwork, Survey

_NETWORKS, _SERVICES = "/share/v2/share-networks", "/share/v2/security-services"
_LACKING = {"snapshot_support": "snapshots", REPLICATION: "replicas", SIZE_ENFORCED: "size limit"}
_MANAGE_SECONDS = 24 * 3600  # The size of a directory is found by visiting every file.


class Adoption:
    def __init__(self, state_dir: Path | None, identifier: str, host: str | None) -> None:
        (state := StateDirectory(state_dir)).settings()
        self._api = Client(Client.auth_of(state, ADMIN_CLOUD))
        self._identifier = identifier
        query = {"identifier": identifier} | ({"host": host} if host else {})
        self._found = msgspec.convert(self._api.get("/skerry/v1/survey", **query), Survey)

    def show(self, *, as_json: bool) -> None:
        found = self._found
        if as_json:
            printing.as_json(found)
            return
        managed = f"managed as {found.share_server_id}" if found.share_server_id else "not managed"
        if found.is_share_server:
            print(f"Share server {self._identifier} on {found.host}: {managed}")
        else:
            print(f"File server {self._identifier}, the one machine of {found.host}")
        print(f"  addresses: {', '.join(found.addresses)}")
        for kind in found.security_services:
            print(f"  security service: {kind} {self._domain_of(kind) or ''}".rstrip())
        for fit in (fits := self._default_fits()):
            missing = ", ".join(fit.missing_ports) or "none"
            print(f"  share network {fit.share_network_id}, missing ports: {missing}")
        if not (fits or found.is_machine):
            print("  no share network fits")
        for share in found.shares:
            state = share.obstacle or ("managed" if share.owner_id else "not managed")
            print(f"  {share.protocol} share {share.export_path}: {state}")
            for line in _details(share):
                print(f"    {line}")

    def apply(self, share_network: str | None, share_type: str | None) -> int:
        """Manage all that is not managed yet, and return the exit status."""
        shares = [share for share in self._found.shares if share.obstacle != PER_USER]
        for share in (share for share in self._found.shares if share not in shares):
            print(f"Left {share.export_path} as it is: {share.obstacle}")
        is_share_server = self._found.is_share_server
        if share_network and not is_share_server:
            raise Refused(f"{self._found.host} has no share servers, and so no share networks.")
        share_type = share_type or ("isolated" if is_share_server else "default")
        self._api.get(f"/share/v2/types/{share_type}")
        server_id = self._found.share_server_id
        refusal = Refused(
            f"Skerry can manage no export of {self._identifier}, so it leaves it alone."
        )
        if shares and not server_id and all(share.obstacle for share in shares):
            raise refusal
        with ExitStack() as undo:
            project_id = self._api.project_id
            if is_share_server:
                fit = self._fit(share_network, undo)
                server_id, project_id = server_id or self._manage_server(fit, undo), fit.project_id
            managed = finished = 0
            for share in shares:
                try:
                    share_id = self._manage_share(share, server_id, project_id, share_type)
                    managed += 1
                    undo.pop_all()
                    for location in share.snapshots:
                        snapshot = {"share_id": share_id, "provider_location": location}
                        self._manage("snapshot", location, snapshot | {"name": Path(location).name})
                    finished += 1
                except Refused as error:
                    print(f"Left {share.export_path} unfinished: {error}")
            if shares and not (managed or self._found.share_server_id):
                raise refusal
            undo.pop_all()
        return int(finished < len(shares))

    def _default_fits(self) -> list[MatchingNetwork]:
        """Any project can make a share network that a machine fits, so none gets it unasked."""
        if self._found.share_server_id or not self._found.is_machine:
            return self._found.fits
        return self._fits_named(self._identifier, project_id=self._api.project_id)

    def _fits_named(self, name: str, **filters: str) -> list[MatchingNetwork]:
        named = self._api.get(_NETWORKS, name=name, all_tenants=1, **filters)
        ids = {name, *(network["id"] for network in named)}
        return [fit for fit in self._found.fits if fit.share_network_id in ids]

    def _fit(self, share_network: str | None, undo: ExitStack) -> MatchingNetwork:
        fits = self._fits_named(share_network) if share_network else self._default_fits()
        if not fits and self._found.is_machine:
            if share_network:
                raise Refused(
                    f"No share network '{share_network}' fits. It must name no Neutron subnet, "
                    "or one in which the machine has an address."
                )
            return self._create_share_network(undo)
        if not fits:
            raise Refused(
                f"No {'such ' * bool(share_network)}share network is on the server's network. "
                "Plug the server in with `skerry net link`, and create one on that subnet."
            )
        if len({fit.share_network_id for fit in fits}) > 1:
            raise Refused("Several share networks fit. Choose one with --share-network.")
        return fits[0]

    def _create_share_network(self, undo: ExitStack) -> MatchingNetwork:
        """Describe the machine's own network, with the security services that it uses."""
        service_ids = []
        for kind in self._found.security_services:
            service = {"name": self._identifier, "type": kind, "domain": self._domain_of(kind)}
            service_ids.append(self._api.post(_SERVICES, security_service=service)["id"])
            undo.callback(self._api.request, "DELETE", f"{_SERVICES}/{service_ids[-1]}")
        network = self._api.post(_NETWORKS, share_network={"name": self._identifier})
        undo.callback(self._api.request, "DELETE", path := f"{_NETWORKS}/{network['id']}")
        for each in service_ids:
            self._api.post(f"{path}/action", add_security_service={"security_service_id": each})
        print(f"Created share network {self._identifier} as {network['id']}.")
        subnet_id = network["share_network_subnets"][0]["id"]
        return MatchingNetwork(network["id"], subnet_id, network["project_id"], None, [])

    def _domain_of(self, security_service: str) -> str | None:
        return self._found.domain if security_service == ACTIVE_DIRECTORY else None

    def _manage_server(self, fit: MatchingNetwork, undo: ExitStack) -> str:
        for address in fit.missing_ports:
            port = {
                "network_id": fit.network_id,
                "project_id": fit.project_id,
                "device_owner": PORT_OWNER,
                "fixed_ips": [{"ip_address": address}],
            }
            port_id = self._api.post("/network/v2.0/ports", port=port)["id"]
            undo.callback(self._api.request, "DELETE", f"/network/v2.0/ports/{port_id}")
            print(f"Created port {port_id} for {address}.")
        server = {
            "host": self._found.host,
            "identifier": self._identifier,
            "share_network_subnet_id": fit.share_network_subnet_id,
        }
        server_id = self._manage("share_server", self._identifier, server, "active")
        undo.callback(self._unmanage, f"/share/v2/share-servers/{server_id}")
        return server_id

    def _manage_share(
        self, share: FoundShare, server_id: str | None, project_id: str, kind: str
    ) -> str:
        if share.obstacle:
            raise Refused(share.obstacle)
        if share.owner_id:
            return str(self._api.get(f"/share/v2/share_instances/{share.owner_id}")["share_id"])
        request = {
            "service_host": f"{self._found.host}#{share.pool or self._found.pools[0]}",
            "protocol": share.protocol,
            "export_path": share.export_path,
            "name": share.export_path.replace("\\", "/").rpartition("/")[2] or self._identifier,
            "share_type": kind,
            "share_server_id": server_id,
            "project_id": project_id,
        }
        return self._manage("share", share.export_path, request)

    def _manage(self, noun: str, label: str, request: Json, status: str = "available") -> str:
        """Manage one resource. A failure leaves no record, so the command can be run again."""
        collection = f"/share/v2/{noun.replace('_', '-')}s"
        record_id = str(self._api.post(f"{collection}/manage", **{noun: request})["id"])
        try:
            self._api.wait(
                f"{collection}/{record_id}", status, "available", timeout=_MANAGE_SECONDS
            )
        except Refused:
            self._unmanage(f"{collection}/{record_id}")
            raise
        print(f"Managed {noun.replace('_', ' ')} {label} as {record_id}.")
        return record_id

    def _unmanage(self, path: str) -> None:
        self._api.post(f"{path}/action", unmanage=None)
        self._api.wait_until_gone(path)


def _details(share: FoundShare) -> Iterator[str]:
    yield from (f"rule: {rule.kind} {rule.to} ({rule.level})" for rule in share.rules)
    yield from (f"kept, without a rule: {client}" for client in share.other_clients)
    if lacking := [text for name, text in _LACKING.items() if name in share.lacks]:
        yield f"has no {', no '.join(lacking)}"
    yield from (f"snapshot {location}: not managed" for location in share.snapshots)
