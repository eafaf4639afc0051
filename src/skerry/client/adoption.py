"""Adopting a file server through the API's own calls, for `skerry adopt` and the dashboard."""

import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from skerry.client.calls import Calls, Refused, TimedOut
from skerry.core.fields import Json

_NETWORKS, _SERVICES = "/share/v2/share-networks", "/share/v2/security-services"
_LACKING = {
    "snapshot_support": "snapshots",
    "replication_type": "replicas",
    "size_enforced": "size limit",
}
_MANAGE_SECONDS = 24 * 3600  # The size of a directory is found by visiting every file.


class Step(NamedTuple):
    """One thing that an adoption has done, or has left undone."""

    outcome: str  # "created", "managed", "running", "skipped" or "unfinished".
    noun: str
    label: str
    id: str | None = None
    reason: str | None = None


class Adoption:
    """`found` is the reply of /skerry/v1/survey. `tell` is called with each step as it ends."""

    def __init__(
        self, api: Calls, identifier: str, host: str | None, tell: Callable[[Step], object]
    ) -> None:
        self._api, self._identifier, self._tell = api, identifier, tell
        query = {"identifier": identifier} | ({"host": host} if host else {})
        self.found: Json = api.get("/skerry/v1/survey", **query)
        self._deadline: float | None = None

    @property
    def default_type(self) -> str:
        return "isolated" if self.found["is_share_server"] else "default"

    def default_fits(self) -> list[Json]:
        """Any project can make a share network that a machine fits, so none gets it unasked."""
        if self.found["share_server_id"] or not self.found["is_machine"]:
            return list(self.found["fits"])
        return self._fits_named(self._identifier, project_id=self._api.project_id)

    def domain_of(self, security_service: str) -> str | None:
        return self.found["domain"] if security_service == "active_directory" else None

    def apply(
        self,
        share_network: str | None,
        share_type: str | None,
        only: Collection[str] | None = None,
        patience: float | None = None,
    ) -> bool:
        """Manage what is not managed yet, or only these exports. Return whether all was finished.

        Shares and snapshots that take longer than `patience` seconds in all go on by themselves.
        """
        found, shares = self.found, []
        self._deadline = patience and time.monotonic() + patience
        for share in (x for x in found["shares"] if only is None or x["export_path"] in only):
            if share["export_path"] in found["per_user"]:
                self._tell(Step("skipped", "share", share["export_path"], None, share["obstacle"]))
            else:
                shares.append(share)
        if share_network and not found["is_share_server"]:
            raise Refused(f"{found['host']} has no share servers, and so no share networks.")
        share_type = share_type or self.default_type
        self._api.get(f"/share/v2/types/{quote(share_type, safe='')}")
        server_id = found["share_server_id"]
        refusal = Refused(
            f"Skerry can manage no export of {self._identifier}, so it leaves it alone."
        )
        if shares and not server_id and all(share["obstacle"] for share in shares):
            raise refusal
        with ExitStack() as undo:
            project_id = self._api.project_id
            if found["is_share_server"]:
                fit = self._fit(share_network, undo)
                server_id = server_id or self._manage_server(fit, undo)
                project_id = fit["project_id"]
            managed = finished = 0
            for share in shares:
                try:
                    share_id, is_ready = self._manage_share(
                        share, server_id, project_id, share_type
                    )
                    managed += 1
                    undo.pop_all()
                    self._manage_snapshots(share, share_id, is_ready=is_ready)
                    finished += 1
                except Refused as error:
                    self._tell(Step("unfinished", "share", share["export_path"], None, str(error)))
            if shares and not (managed or found["share_server_id"]):
                raise refusal
            undo.pop_all()
        return finished == len(shares)

    def _fits_named(self, name: str, **filters: str) -> list[Json]:
        named = self._api.get(_NETWORKS, name=name, all_tenants=1, **filters)
        ids = {name, *(network["id"] for network in named)}
        return [fit for fit in self.found["fits"] if fit["share_network_id"] in ids]

    def _fit(self, share_network: str | None, undo: ExitStack) -> Json:
        fits = self._fits_named(share_network) if share_network else self.default_fits()
        if not fits and self.found["is_machine"]:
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
        if len({fit["share_network_id"] for fit in fits}) > 1:
            raise Refused("Several share networks fit. Choose one with --share-network.")
        return fits[0]

    def _create_share_network(self, undo: ExitStack) -> Json:
        """Describe the machine's own network, with the security services that it uses."""
        service_ids = []
        for kind in self.found["security_services"]:
            service = {"name": self._identifier, "type": kind, "domain": self.domain_of(kind)}
            service_ids.append(self._api.post(_SERVICES, security_service=service)["id"])
            undo.callback(self._api.request, "DELETE", f"{_SERVICES}/{service_ids[-1]}")
        network = self._api.post(_NETWORKS, share_network={"name": self._identifier})
        undo.callback(self._api.request, "DELETE", path := f"{_NETWORKS}/{network['id']}")
        for each in service_ids:
            self._api.post(f"{path}/action", add_security_service={"security_service_id": each})
        self._tell(Step("created", "share network", self._identifier, network["id"]))
        return {
            "share_network_subnet_id": network["share_network_subnets"][0]["id"],
            "project_id": network["project_id"],
            "missing_ports": [],
        }

    def _manage_server(self, fit: Json, undo: ExitStack) -> str:
        for address in fit["missing_ports"]:
            port = {
                "network_id": fit["network_id"],
                "project_id": fit["project_id"],
                "device_owner": self.found["port_owner"],
                "fixed_ips": [{"ip_address": address}],
            }
            port_id = self._api.post("/network/v2.0/ports", port=port)["id"]
            undo.callback(self._api.request, "DELETE", f"/network/v2.0/ports/{port_id}")
            self._tell(Step("created", "port", address, port_id))
        server = {
            "host": self.found["host"],
            "identifier": self._identifier,
            "share_network_subnet_id": fit["share_network_subnet_id"],
        }
        server_id, _ = self._manage("share server", self._identifier, server, None)
        undo.callback(self._unmanage, f"/share/v2/share-servers/{server_id}")
        return server_id

    def _manage_share(
        self, share: Json, server_id: str | None, project_id: str, kind: str
    ) -> tuple[str, bool]:
        if share["obstacle"]:
            raise Refused(share["obstacle"])
        if share["owner_id"]:
            return self._api.get(f"/share/v2/share_instances/{share['owner_id']}")["share_id"], True
        path = share["export_path"]
        request = {
            "service_host": f"{self.found['host']}#{share['pool'] or self.found['pools'][0]}",
            "protocol": share["protocol"],
            "export_path": path,
            "name": path.replace("\\", "/").rpartition("/")[2] or self._identifier,
            "share_type": kind,
            "share_server_id": server_id,
            "project_id": project_id,
        }
        return self._manage("share", path, request, self._deadline)

    def _manage_snapshots(self, share: Json, share_id: str, *, is_ready: bool) -> None:
        if share["snapshots"] and not is_ready:
            raise Refused("Adopt it again once it is available, to manage its snapshots too.")
        for location in share["snapshots"]:
            snapshot = {"share_id": share_id, "provider_location": location}
            self._manage(
                "snapshot", location, snapshot | {"name": Path(location).name}, self._deadline
            )

    def _manage(
        self, noun: str, label: str, request: Json, deadline: float | None
    ) -> tuple[str, bool]:
        """Return the id, and whether it is ready. A failure leaves no record to block a retry."""
        collection = f"/share/v2/{noun.replace(' ', '-')}s"
        body = {noun.replace(" ", "_"): request}
        record_id = str(self._api.post(f"{collection}/manage", **body)["id"])
        seconds = deadline - time.monotonic() if deadline else _MANAGE_SECONDS
        try:
            self._api.wait(f"{collection}/{record_id}", "available", "active", timeout=seconds)
        except Refused as error:
            if deadline and isinstance(error, TimedOut):
                self._tell(Step("running", noun, label, record_id))
                return record_id, False
            self._unmanage(f"{collection}/{record_id}")
            raise
        self._tell(Step("managed", noun, label, record_id))
        return record_id, True

    def _unmanage(self, path: str) -> None:
        self._api.post(f"{path}/action", unmanage=None)
        self._api.wait_until_gone(path)


def details(share: Json) -> Iterator[str]:
    """Describe one share of a survey."""
    yield from (f"rule: {rule['kind']} {rule['to']} ({rule['level']})" for rule in share["rules"])
    yield from (f"kept, without a rule: {client}" for client in share["other_clients"])
    if lacking := [text for name, text in _LACKING.items() if name in share["lacks"]]:
        yield f"has no {', no '.join(lacking)}"
    yield from (f"snapshot {location}: not managed" for location in share["snapshots"])
