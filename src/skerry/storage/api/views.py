"""The views of pools and services, which are alike in Cinder and Manila."""

from skerry.core.fields import Json
from skerry.http.call import Call
from skerry.http.service_routes import service_state
from skerry.http.times import to_microsecond
from skerry.placement import extra_specs
from skerry.storage.driver import StorageDriver
from skerry.storage.pools import StorageBackend
from skerry.storage.service import StorageService

StorageCall = Call[StorageService[StorageDriver]]


def pools(call: StorageCall, wanted: dict[str, str], *, detail: bool) -> list[Json]:
    """Describe the pools that can run and that meet these extra specs."""
    stamp = {"timestamp": to_microsecond(call.tx.now)}
    return [
        {"name": call.service.pools.host(pool.name)}
        | ({"capabilities": {**pool.capabilities, **stamp}} if detail else {})
        for pool in call.service.pools.candidates(call.tx)
        if not pool.outage and not extra_specs.unmet(wanted, pool.capabilities)
    ]


def service(call: StorageCall, backend: StorageBackend[StorageDriver], binary: str) -> Json:
    place = {"host": call.service.pools.host(backend.name), "zone": backend.zone}
    return {"binary": binary, **place, **service_state(backend, call.tx.now)}
