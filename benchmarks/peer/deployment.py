"""Starting the peer's services in the order that they need."""

import getpass
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from benchmarks import clouds
from benchmarks.client import SHARE, Failed, Session
from benchmarks.peer import installation, seeding
from benchmarks.peer.configuration import HOST, PORTS, REGION, Configuration, address, url
from benchmarks.peer.processes import Processes
from skerry.host import programs


class Service(NamedTuple):
    name: str
    pools_path: str
    manager: str
    backends: int
    ready_line: str  # Logged for each back end. Manila caches its list of pools, so that won't do.


_SERVICES = (
    Service("cinder", "/v3/scheduler-stats/get_pools", "volume", 1, "post RPC initialization"),
    Service("manila", "/v2/scheduler-stats/pools", "share", 2, "Finished initialization"),
)
_STORES = ("mariadb", "rabbitmq", "memcached")


class Peer:
    def __init__(self, venv: Path, data: Path, logs: Path) -> None:
        self._configuration = Configuration(venv, data)
        self._is_new = True
        # No proxy, cloud or Erlang setting of the caller's reaches the services.
        environment = {
            "PATH": f"{venv / 'bin'}{os.pathsep}{programs.SEARCH_PATH}",
            "HOME": str(data),
            "TMPDIR": str(data / "tmp"),
            "LANG": "C.UTF-8",
            "EVENTLET_NO_GREENDNS": "yes",
            "OS_KEYSTONE_CONFIG_DIR": str(self._configuration.etc),
        }
        self._processes = Processes(data, logs, environment)

    @property
    def pids(self) -> list[int]:
        return [child.pid for child in self._processes.running.values()]

    def session(self) -> Session:
        return Session(self._configuration.auth("demo"))

    def start(self) -> None:
        if taken := [address(name) for name in PORTS if _is_taken(name)]:
            raise Failed(f"The peer needs {', '.join(taken)}, which something else has.")
        if self._is_new:
            self._configuration.write()
        self._start_stores()
        if self._is_new:
            self._migrate()
        self._start_services()
        self._is_new = False

    def stop(self) -> None:
        """Clients go before the servers that they depend on."""
        try:
            self._processes.stop(self._processes.running.keys() - {*_STORES, "epmd"})
            self._processes.stop(_STORES)
        finally:
            self._processes.stop(list(self._processes.running))

    def _start_stores(self) -> None:
        processes, user = self._processes, f"--user={getpass.getuser()}"
        listen = (f"--listen={HOST}", f"--port={PORTS['memcached']}", "--udp-port=0")
        processes.start("memcached", "memcached", user, *listen)
        self._start_rabbitmq()
        defaults = f"--defaults-file={self._configuration.file('mariadb')}"
        if self._is_new:
            processes.run("mariadb-install", "mariadb-install-db", defaults, user, "--skip-test-db")
        accounts = f"--init-file={self._configuration.etc / 'mariadb.sql'}"
        processes.start("mariadb", "mariadbd", defaults, user, accounts)
        self._await_port("mariadb")

    def _start_rabbitmq(self) -> None:
        if (wrapper := programs.find("rabbitmq-server")) is None:
            raise Failed("Debian's rabbitmq-server is not installed.")
        self._processes.start("epmd", "epmd", "-address", HOST, "-port", PORTS["epmd"])
        self._await_port("epmd")
        files, node, port = self._configuration, "peer@localhost", PORTS["erlang"]
        self._processes.start(
            "rabbitmq",
            # The wrapper changes to the system's user and directories. The script is beside it.
            Path(wrapper).resolve().with_name("rabbitmq-server"),
            ERL_EPMD_ADDRESS=HOST,
            ERL_EPMD_PORT=str(PORTS["epmd"]),
            # A node that has no name yet tries its port on every interface.
            RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=f"-sname {node} -start_epmd false -kernel"
            f" inet_dist_use_interface {{{HOST.replace('.', ',')}}}"
            f" inet_dist_listen_min {port} inet_dist_listen_max {port}",
            RABBITMQ_NODENAME=node,
            RABBITMQ_DIST_PORT=str(port),
            RABBITMQ_CONFIG_FILE=str(files.file("rabbitmq")),
            RABBITMQ_CONF_ENV_FILE=str(files.file("rabbitmq-env")),
            RABBITMQ_ADVANCED_CONFIG_FILE=str(files.etc / "rabbitmq-advanced.config"),
            RABBITMQ_ENABLED_PLUGINS_FILE=str(files.etc / "rabbitmq-plugins"),
            RABBITMQ_MNESIA_BASE=str(files.data / "rabbitmq"),
            RABBITMQ_LOG_BASE=str(files.data / "tmp"),
            RABBITMQ_LOGS="-",
        )

    def _migrate(self) -> None:
        for service in _SERVICES:
            self._start(service.name, "manage", "db", "sync")
        owner = (f"--keystone-user={os.getuid()}", f"--keystone-group={os.getgid()}")
        public = f"--bootstrap-public-url={url('keystone', '/v3')}"
        password = self._configuration.password
        for arguments in (
            ("db_sync",),
            ("fernet_setup", *owner),
            ("credential_setup", *owner),
            ("bootstrap", f"--bootstrap-region-id={REGION}", public),
        ):
            self._start("keystone", "manage", *arguments, OS_BOOTSTRAP_PASSWORD=password)
            self._processes.finish("keystone-manage")
        for service in _SERVICES:
            self._processes.finish(f"{service.name}-manage")

    def _start_services(self) -> None:
        self._start_api("keystone")
        self._await_port("rabbitmq")
        for service in _SERVICES:
            self._start(service.name, "scheduler")
            self._start_api(service.name)
        for name in ("keystone", "cinder", "manila"):
            self._await_port(name)
        wait_for = self._processes.wait_for
        with Session(self._configuration.auth("admin")) as admin:
            if self._is_new:
                seeding.seed(admin, self._configuration.password)
            # A scheduler that misses a back end's first report waits a minute for the next.
            for service in _SERVICES:
                wait_for(f"{service.name}'s scheduler", _scheduler_answers, admin, service)
                self._start(service.name, service.manager)
        for service in _SERVICES:
            wait_for(f"{service.name}'s back ends", self._backends_are_ready, service)

    def _start(self, service: str, daemon: str, *arguments: str, **environment: str) -> None:
        name, file = f"{service}-{daemon}", self._configuration.file(service)
        self._processes.start(name, name, "--config-file", file, *arguments, **environment)

    def _start_api(self, service: str) -> None:
        self._processes.start(
            f"{service}-api",
            "gunicorn",
            f"--bind={address(service)}",
            "--workers=2",
            "--threads=4",
            "--timeout=180",
            "--keep-alive=75",
            "--graceful-timeout=5",
            "--no-control-socket",
            f"--pythonpath={installation.CHECKOUT}",
            f"benchmarks.peer.wsgi_loader:load('{service}.wsgi.api',"
            f" {str(self._configuration.file(service))!r})",
        )

    def _await_port(self, name: str) -> None:
        self._processes.wait_for(name, _is_listening, name)

    def _backends_are_ready(self, service: Service) -> bool:
        log = self._processes.log(f"{service.name}-{service.manager}")
        return log.read_text(errors="replace").count(service.ready_line) >= service.backends


@contextmanager
def deployed(directory: Path) -> Iterator[Peer]:
    """Yield a peer that has never started. Its packages and its logs stay in the directory."""
    venv, logs = directory / "venv", directory / "logs"
    logs.mkdir(mode=0o700, parents=True, exist_ok=True)
    installation.install(venv)
    with clouds.scratch() as data:
        peer = Peer(venv, data, logs)
        try:
            yield peer
        finally:
            peer.stop()


def _scheduler_answers(admin: Session, service: Service) -> bool:
    """A call that is sent before the scheduler listens is lost, so none is waited for long."""
    try:
        admin.request("GET", url(service.name, service.pools_path), None, SHARE.headers, timeout=10)
    except Failed:
        return False
    return True


def _is_listening(name: str) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, PORTS[name])) == 0


def _is_taken(name: str) -> bool:
    try:
        socket.create_server((HOST, PORTS[name])).close()
    except OSError:
        return True
    return False
