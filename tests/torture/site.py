"""One cloud, whose `skerry up` is started again whenever it has been killed."""

import copy
import signal
import threading
import time
from contextlib import ExitStack
from functools import cached_property

import httpx

from skerry.cli import loading
from skerry.cli.client import until
from skerry.cli.demo.process import NO_DNS_FORWARDING
from skerry.node.credentials import ADMIN_CLOUD, MEMBER_CLOUD
from skerry.node.state_directory import StateDirectory
from tests.image import web_server
from tests.support import slow_calls
from tests.support.clients import User
from tests.support.cloud import is_idle
from tests.support.forking import processes
from tests.support.ports import free_address
from tests.torture import victim

_SETTINGS = (
    *("profile=lab", NO_DNS_FORWARDING),
    *("identity.token_lifetime=86400", "compute.shutdown_timeout=0.5"),
)
_PATIENCE = 180


class CutOff(Exception):
    """Skerry died before it answered, so the request may or may not have been accepted."""


class _Patient(httpx.HTTPTransport):
    """It waits while Skerry is down, and repeats a read that was cut off."""

    def __init__(self, serving):
        super().__init__(verify=False)
        self._serving, self._has_given_up = serving, False

    def give_up(self):
        self._has_given_up = True
        self._serving.set()

    def handle_request(self, request):
        while self._serving.wait(_PATIENCE) and not self._has_given_up:
            try:
                (reply := super().handle_request(request)).read()
            except httpx.ConnectError:
                time.sleep(0.01)
            except (httpx.NetworkError, httpx.RemoteProtocolError):
                if request.method != "GET":
                    raise CutOff from None
            else:
                return reply
        raise httpx.ConnectTimeout("it has not come back")


class Site(ExitStack):
    def __init__(self, state_dir, settings, tally):
        super().__init__()
        self.state, self._tally = StateDirectory(state_dir), tally
        beside = (state_dir.with_suffix(each) for each in (".log", ".trace", ".permit"))
        self.files = victim.Files(state_dir, *beside)
        downloads = f"image.download_hosts=['127.0.0.1:{web_server.started().server_port}']"
        self._settings = [*_SETTINGS, f"listen={free_address()}", downloads, *settings]
        self._serving = threading.Event()
        self._transport = self.enter_context(_Patient(self._serving))

    def start(self):
        self.files.log.write_text("")
        self._launch()
        self.callback(self._stop)
        self._await_serving()
        self.node = self.enter_context(loading.existing(self.state.path))
        self.node.stats_pollers.start_up()  # Once, for the scenarios that run the scheduler here.
        self.node.stats_pollers.close()

    def kill_until(self, is_over, most):
        """Let Skerry die again and again, until `is_over()` or the run has had `most` kills."""
        try:
            self._kill_until(is_over, most)
        except BaseException:
            self._transport.give_up()  # Nothing would start Skerry for the clients that wait.
            raise

    def settle(self):
        until(lambda: is_idle(self.node), "the operations to end", _PATIENCE)

    def new_project(self, name):
        """Return the clients of a member and of an administrator, in a new project."""
        admin = self._users["admin"][1]
        project = admin.post("/identity/v3/projects", project={"name": name})
        for role, (user_name, _) in self._users.items():
            admin.grant(user_name, role, project["id"])
        return [_scoped_to(project["id"], user) for _, user in self._users.values()]

    @cached_property
    def _users(self):
        """The name and the client of the user who has each role."""
        clouds = {"member": MEMBER_CLOUD, "admin": ADMIN_CLOUD}
        auths = {role: User.auth_of(self.state, cloud) for role, cloud in clouds.items()}
        return {role: (a["username"], User(a, self._transport)) for role, a in auths.items()}

    def _kill_until(self, is_over, most):
        deadline = time.monotonic() + _PATIENCE
        self.files.permit.touch()
        while self._tally.kills.total() < most:
            self._process.join(0.1 if self._serving.is_set() else 0.02)
            if self._process.exitcode is not None:
                self._revive(may_die=self._tally.kills.total() + 1 < most)
                deadline = time.monotonic() + _PATIENCE
            elif self._is_serving() and (is_over() or time.monotonic() > deadline):
                try:
                    self.files.permit.unlink()
                except FileNotFoundError:  # It is about to die.
                    continue
                break
        self._await_serving()

    def _launch(self):
        self._began, self._logged = time.monotonic(), self.files.log.stat().st_size
        arguments = (self.files, self._settings, self._tally.aim(), slow_calls.report)
        self._process = processes.Process(target=victim.live, args=arguments, daemon=True)
        self._process.start()

    def _revive(self, *, may_die):
        self._serving.clear()
        is_killed = self._process.exitcode == -signal.SIGKILL and not self.files.permit.exists()
        assert is_killed, f"Skerry has ended by itself: {self._news()}"
        with self.node.db.read() as tx:
            unfinished = [each.operation_id for each in self.node.engine.held(tx)]
        self._tally.add_kill(self.files.trace.read_text(), unfinished)
        if may_die:
            self.files.permit.touch()
        self._launch()

    def _is_serving(self):
        if not self._serving.is_set() and "is up at" in self._news():
            self._tally.start_up = time.monotonic() - self._began
            self._serving.set()
        return self._serving.is_set()

    def _await_serving(self):
        def has_started():
            assert self._process.is_alive(), f"Skerry did not start: {self._news()}"
            return self._is_serving()

        until(has_started, "Skerry to start", _PATIENCE, longest_pause=0.02)

    def _news(self):
        with self.files.log.open() as log:
            log.seek(self._logged)
            return log.read()

    def _stop(self):
        self._process.kill()
        self._process.join()
        self.files.permit.unlink(missing_ok=True)


def _scoped_to(project_id, user):
    """Exchange the token, since hashing a password costs more than most operations."""
    identity = {"methods": ["token"], "token": {"id": user.http.headers["X-Auth-Token"]}}
    auth = {"identity": identity, "scope": {"project": {"id": project_id}}}
    reply = user.request("POST", "/identity/v3/auth/tokens", json={"auth": auth})
    client = copy.copy(user)
    client.project_id, client.http = project_id, copy.copy(user.http)
    client.http.headers = {**user.http.headers, "x-auth-token": reply.headers["X-Subject-Token"]}
    return client
