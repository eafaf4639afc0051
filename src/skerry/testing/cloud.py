"""A simulated cloud in a process of its own, for tests of OpenStack clients."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from skerry.cli.demo.process import SkerryProcess
from skerry.node.credentials import ADMIN_CLOUD, MEMBER_CLOUD
from skerry.testing.fork_server import Fork

_FAULTS = "/skerry/v1/faults"


class SimulatedCloud:
    member = MEMBER_CLOUD  # The two names in clouds.yaml.
    admin = ADMIN_CLOUD

    def __init__(self, process: SkerryProcess) -> None:
        self._process = process
        self.clouds_yaml = process.state.clouds_yaml
        self.log = process.log

    @property
    def environment(self) -> dict[str, str]:
        """What points openstacksdk, the `openstack` command, Ansible and Terraform at it."""
        return {"OS_CLIENT_CONFIG_FILE": str(self.clouds_yaml), "OS_CLOUD": self.member}

    def fail(self, call: str, *, times: int | None = None, backend: str | None = None) -> None:
        """Make a driver's call, such as "volume.create", fail."""
        self._request("POST", {"call": call, "times": times, "backend": backend, "fail": True})

    def delay(self, call: str, seconds: float, *, times: int | None = None) -> None:
        self._request("POST", {"call": call, "times": times, "delay": seconds})

    def clear_faults(self) -> None:
        self._request("DELETE", None)

    def _request(self, method: str, body: object) -> None:
        client = self._process.client(self.admin)
        try:
            client.request(method, _FAULTS, json=body)
        finally:
            client.http.close()


@contextmanager
def simulated_cloud(state_dir: Path, settings: Sequence[str] = ()) -> Iterator[SimulatedCloud]:
    """Run a cloud on a free port of loopback. Each setting is KEY=VALUE, as for `--set`."""
    assignments = [word for each in settings for word in ("--set", each)]
    process = _ForkedProcess(state_dir, ["--simulate", *assignments])
    with process.running():
        yield SimulatedCloud(process)


class _ForkedProcess(SkerryProcess):
    @contextmanager
    def running(self) -> Iterator[None]:
        fork = Fork([*self._up(), "--state-dir", str(self.state.path)], self.log)
        try:
            self._await_greeting(fork.has_ended)
            yield
        finally:
            fork.kill()  # Nothing simulated outlives it, and its clients may not let go.
