"""The peer's addresses and configuration files."""

import configparser
import secrets
from pathlib import Path

from skerry.core.fields import Json

HOST = "127.0.0.1"
PORTS = {
    "mariadb": 21306,
    "memcached": 21211,
    "epmd": 21369,
    "rabbitmq": 21672,
    "erlang": 21673,
    "keystone": 21500,
    "cinder": 21776,
    "manila": 21786,
}
REGION = "RegionOne"

Sections = dict[str, dict[str, object]]


def address(name: str) -> str:
    return f"{HOST}:{PORTS[name]}"


def url(name: str, path: str) -> str:
    return f"http://{address(name)}{path}"


class Configuration:
    """All that one deployment writes is under `data`."""

    def __init__(self, venv: Path, data: Path) -> None:
        self.venv, self.data, self.etc = venv, data, data / "etc"
        self.password = secrets.token_hex(16)

    def file(self, name: str) -> Path:
        return self.etc / f"{name}.conf"

    def auth(self, user: str) -> Json:
        return {
            "auth_url": url("keystone", "/v3"),
            "username": user,
            "password": self.password,
            "project_name": user,
            "user_domain_name": "Default",
            "project_domain_name": "Default",
        }

    def write(self) -> None:
        for name in ("etc", "tmp", "cinder", "manila"):
            (self.data / name).mkdir()
        self._write_mariadb()
        self._write_rabbitmq()
        self._write("keystone", self._base("keystone"), self._keystone())
        self._write("cinder", self._base("cinder"), self._storage("cinder"), self._cinder())
        self._write("manila", self._base("manila"), self._storage("manila"), self._manila())

    def _write(self, name: str, *layers: Sections) -> None:
        parser = configparser.ConfigParser(interpolation=None)
        for layer in layers:
            parser.read_dict(layer)
        with self.file(name).open("w") as file:
            parser.write(file)

    def _write_mariadb(self) -> None:
        options = {
            "datadir": self.data / "mariadb",
            "socket": "mariadb.sock",
            "pid_file": "mariadb.pid",
            "bind_address": HOST,
            "port": PORTS["mariadb"],
            "skip_name_resolve": 1,
            "max_connections": 1000,
            "innodb_buffer_pool_size": "256M",
            "character_set_server": "utf8",
        }
        self._write("mariadb", {"mysqld": options})
        account = f"'peer'@'{HOST}'"
        lines = [f"CREATE USER IF NOT EXISTS {account} IDENTIFIED BY '{self.password}';"]
        for name in ("keystone", "cinder", "manila"):
            lines.append(f"CREATE DATABASE IF NOT EXISTS {name};")
            lines.append(f"GRANT ALL ON {name}.* TO {account};")
        (self.etc / "mariadb.sql").write_text("\n".join(lines) + "\n")

    def _write_rabbitmq(self) -> None:
        self.file("rabbitmq-env").touch()
        (self.etc / "rabbitmq-plugins").write_text("[].\n")
        self.file("rabbitmq").write_text(
            f"listeners.tcp.1 = {address('rabbitmq')}\n"
            f"default_user = peer\ndefault_pass = {self.password}\n"
        )

    def _base(self, service: str) -> Sections:
        database = f"mysql+pymysql://peer:{self.password}@{address('mariadb')}/{service}"
        return {
            "DEFAULT": {"debug": False, "use_stderr": True},
            "database": {"connection": database},
            "oslo_messaging_notifications": {"driver": "noop"},
        }

    def _storage(self, service: str) -> Sections:
        shipped = self.venv / "etc" / service
        return {
            "DEFAULT": {
                "host": "peer",
                "my_ip": HOST,
                "state_path": self.data / service,
                "transport_url": f"rabbit://peer:{self.password}@{address('rabbitmq')}/",
                "control_exchange": service,
                "api_paste_config": shipped / "api-paste.ini",
                "rootwrap_config": shipped / "rootwrap.conf",
                "graceful_shutdown_timeout": 5,
            },
            "oslo_concurrency": {"lock_path": self.data / service / "locks"},
            "keystone_authtoken": {
                **self.auth("service"),
                "www_authenticate_uri": url("keystone", "/v3"),
                "auth_type": "password",
                "interface": "public",
                "memcached_servers": address("memcached"),
            },
        }

    def _keystone(self) -> Sections:
        return {
            "cache": {
                "enabled": True,
                "backend": "oslo_cache.memcache_pool",
                "memcache_servers": address("memcached"),
            },
            "fernet_tokens": {"key_repository": self.data / "fernet-keys"},
            "fernet_receipts": {"key_repository": self.data / "fernet-keys"},
            "credential": {"key_repository": self.data / "credential-keys"},
        }

    def _cinder(self) -> Sections:
        return {
            "DEFAULT": {
                "enabled_backends": "fake",
                "default_volume_type": "__DEFAULT__",
                "resource_query_filters_file": self.venv / "etc/cinder/resource_filters.json",
                "quota_volumes": -1,
                "quota_gigabytes": -1,
            },
            "fake": {
                "volume_driver": "cinder.tests.fake_driver.FakeLoggingVolumeDriver",
                "volume_backend_name": "fake",
            },
        }

    def _manila(self) -> Sections:
        """A back end of each mode, as in Skerry's default profile."""
        return {
            "DEFAULT": {"enabled_share_backends": "plain,servers", "default_share_type": "default"},
            "quota": {"shares": -1, "gigabytes": -1},
            "plain": _share_backend("plain", with_servers=False),
            "servers": _share_backend("servers", with_servers=True),
            "user_network": _share_network("127.1.0.1"),
            "admin_network": _share_network("127.2.0.1"),
        }


def _share_backend(name: str, *, with_servers: bool) -> dict[str, object]:
    return {
        "share_driver": "manila.tests.share.drivers.dummy.DummyDriver",
        "share_backend_name": name,
        "driver_handles_share_servers": with_servers,
        "dummy_driver_default_driver_method_delay": 0,
        # This replaces the driver's whole table of delays.
        "dummy_driver_driver_methods_delays": "create_share:0",
        "network_config_group": "user_network",
        "admin_network_config_group": "admin_network",
    }


def _share_network(gateway: str) -> dict[str, object]:
    """Its addresses are only written into export locations."""
    return {
        "network_api_class": "manila.network.standalone_network_plugin.StandaloneNetworkPlugin",
        "standalone_network_plugin_gateway": gateway,
        "standalone_network_plugin_mask": 24,
    }
