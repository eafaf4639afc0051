"""Prometheus metrics. All but the requests' are worked out at a scrape, and cost nothing else."""

import hmac
import threading
from collections.abc import Iterator
from functools import cache

from msgspec import structs
from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.exposition import CONTENT_TYPE_PLAIN_0_0_4

from skerry.core import events
from skerry.core.database import Transaction
from skerry.core.fields import GIB, Json
from skerry.core.lifecycle import action_of
from skerry.http.call import Call, Reply
from skerry.http.error_formats import ErrorFormat, keystone_error
from skerry.http.policy import ANYONE
from skerry.http.routes import Api, Routes
from skerry.identity.tokens.lookup import authenticate
from skerry.node import status
from skerry.node.cloud import Cloud
from skerry.schedule.tables import SCHEDULES
from skerry.share.tables import REPLICAS as SHARE_REPLICAS
from skerry.volume.tables import REPLICAS as VOLUME_REPLICAS

_METHODS = frozenset({"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"})
_REQUEST_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5, 30)
_OPERATION_SECONDS = (0.025, 0.1, 0.25, 1, 2.5, 10, 30, 60, 300, 1800)
_EVENTS_AT_ONCE = 5000
_FORCED = "server.shutdown.forced."


class Metrics:
    """The metrics of one process. Its counters start at zero."""

    def __init__(self, cloud: Cloud) -> None:
        self.cloud = cloud
        self._registry = registry = CollectorRegistry()
        self._requests = Counter(
            "skerry_requests", "Requests.", ["service", "method", "status"], registry=registry
        )
        self._request_seconds = Histogram(
            "skerry_request_seconds",
            "The time to answer a request.",
            ["service"],
            buckets=_REQUEST_SECONDS,
            registry=registry,
        )
        self._operation_seconds = Histogram(
            "skerry_operation_seconds",
            "The time from accepting an operation to its end.",
            ["operation"],
            buckets=_OPERATION_SECONDS,
            registry=registry,
        )
        self._failures = Counter(
            "skerry_operation_failures", "Failed operations.", ["operation"], registry=registry
        )
        self._forced = Counter(
            "skerry_forced_shutdowns", "Guests that were cut off.", ["reason"], registry=registry
        )
        self._series = cache(self._find_series)  # `labels` takes longer than the counting.
        self._scraping = threading.Lock()
        self._starts: dict[str, Json] = {}  # The first event of each running operation, by its id.
        self._holders: dict[str, str] = {}  # The id of each resource's running operation.
        self._last_ended = ""  # An operation on two resources ends with an event for each.
        with cloud.db.read() as tx:
            self._cursor: int = next((each["id"] for each in events.latest(tx, 1)), 0)

    def count_request(self, service: str, method: str, code: int, seconds: float) -> None:
        count, times = self._series(service, method if method in _METHODS else "other", code)
        count.inc()
        times.observe(seconds)

    def scrape(self, tx: Transaction) -> bytes:
        with self._scraping:
            while found := events.after(tx, self._cursor, _EVENTS_AT_ONCE):
                for event in found:
                    self._count_event(event)
                self._cursor = found[-1]["id"]
        return generate_latest(self._registry) + generate_latest(_Gauges(self.cloud, tx))

    def _find_series(self, service: str, method: str, code: int) -> tuple[Counter, Histogram]:
        return self._requests.labels(service, method, code), self._request_seconds.labels(service)

    def _count_event(self, event: Json) -> None:
        phase, operation_id = event["event_type"].rpartition(".")[2], event["operation_id"]
        if event["event_type"].startswith(_FORCED):
            self._forced.labels(phase).inc()
        elif operation_id and phase == "start":
            self._starts.pop(self._holders.get(event["resource_id"], ""), None)  # It is superseded.
            self._starts[operation_id], self._holders[event["resource_id"]] = event, operation_id
        elif operation_id and operation_id != self._last_ended:
            self._last_ended, name = operation_id, action_of(operation_id)
            self._failures.labels(name).inc(phase == "error")
            if start := self._starts.pop(operation_id, None):
                del self._holders[start["resource_id"]]
                seconds = (event["created_at"] - start["created_at"]).total_seconds()
                self._operation_seconds.labels(name).observe(seconds)


class _Gauges:
    """The gauges, all read in one transaction."""

    def __init__(self, cloud: Cloud, tx: Transaction) -> None:
        self._cloud, self._tx = cloud, tx

    def collect(self) -> Iterator[Metric]:
        yield from self._backends()
        yield from self._disks()
        yield self._lag()
        yield from self._schedules()
        running = len(self._cloud.engine.held(self._tx))
        yield GaugeMetricFamily("skerry_operations_running", "Operations under way.", running)

    def _backends(self) -> Iterator[Metric]:
        up = GaugeMetricFamily(
            "skerry_backend_up", "Whether a back end can run.", labels=["service", "backend"]
        )
        capacity = GaugeMetricFamily(
            "skerry_pool_capacity",
            "The figures of a pool or a compute host.",
            labels=["service", "pool", "zone", "unit", "figure"],
        )
        for backend in status.backends(self._cloud, self._tx):
            up.add_metric([backend.service, backend.name], backend.state != "down")
            for pool, each in ((p, each) for p in backend.pools for each in p.capacity):
                place = [backend.service, pool.name, backend.zone or "", each.unit]
                for figure, value in structs.asdict(each).items():
                    if isinstance(value, int | float):
                        capacity.add_metric([*place, figure], value)
        yield from (up, capacity)

    def _disks(self) -> Iterator[Metric]:
        size = GaugeMetricFamily(
            "skerry_disk_bytes", "The figures of a disk.", labels=["node", "disk", "figure"]
        )
        low = GaugeMetricFamily(
            "skerry_disk_low", "Whether a disk is nearly full.", labels=["node", "disk"]
        )
        for disk in status.disks(self._cloud):
            size.add_metric([disk.node, disk.holds[0], "total"], round(disk.total * GIB))
            size.add_metric([disk.node, disk.holds[0], "free"], round(disk.free * GIB))
            low.add_metric([disk.node, disk.holds[0]], disk.state != "ok")
        held = self._cloud.reserve.stats.value.held
        yield from (size, low)
        yield GaugeMetricFamily("skerry_reserve_bytes", "What is left of the reserve.", held)

    def _schedules(self) -> Iterator[Metric]:
        labels = ["schedule_id", "action", "resource_type", "resource_id"]
        failures = GaugeMetricFamily(
            "skerry_schedule_failures", "The runs that have failed in a row.", labels=labels
        )
        age = GaugeMetricFamily(
            "skerry_schedule_age_seconds",
            "The time since a schedule last succeeded, or since it was created.",
            labels=labels,
        )
        for each in SCHEDULES.all(self._tx, enabled=True):
            which = [each.id, each.action, each.resource_type, each.resource_id or ""]
            failures.add_metric(which, each.failures)
            since = each.last_success_at or each.created_at
            age.add_metric(which, (self._tx.now - since).total_seconds())
        yield from (failures, age)

    def _lag(self) -> Metric:
        tx = self._tx
        lag = GaugeMetricFamily(
            "skerry_replica_lag_seconds",
            "The age of a replica's data, or of the replica if it has none yet.",
            labels=["service", "resource_id", "replica_id"],
        )
        for replica in SHARE_REPLICAS.all(tx, migration=None):
            behind = tx.now - (replica.synced_at or replica.created_at)
            lag.add_metric(["share", replica.share_id, replica.id], behind.total_seconds())
        for copy in VOLUME_REPLICAS.all(tx):
            behind = tx.now - (copy.copied_at or copy.created_at)
            lag.add_metric(["volume", copy.volume_id, copy.id], behind.total_seconds())
        return lag


routes = Routes()


@routes.get("/", allow=ANYONE)  # The scrape token is not one that identity knows.
def scrape(call: Call[Metrics]) -> Reply:
    scheme, _, bearer = (call.header("Authorization") or "").partition(" ")
    secret = bearer.strip() if scheme.lower() == "bearer" else call.header("X-Auth-Token") or ""
    expected = call.service.cloud.settings.metrics_token
    if not (expected and hmac.compare_digest(secret.encode(), expected.encode())):
        caller = authenticate(call.service.cloud.identity, call.tx, secret, "GET", call.prefix)
        caller.require_observer("read the metrics")
    text = call.service.scrape(call.tx)
    return Reply(data=text, headers={"Content-Type": CONTENT_TYPE_PLAIN_0_0_4})


API = Api("/metrics", ErrorFormat(keystone_error), [routes])
