"""A whole cloud in the test's own process. There can be only one at a time."""

import itertools
from contextlib import ExitStack, closing, contextmanager
from datetime import timedelta
from functools import cached_property

from skerry.cli.client import until
from skerry.cli.demo.process import NO_DNS_FORWARDING
from skerry.core.clock import Clock
from skerry.core.engine import run_plainly
from skerry.dashboard.middleware import WithDashboard
from skerry.node import api, audit, configuration, lifecycle
from skerry.node.cloud import Cloud
from skerry.node.credentials import ADMIN_CLOUD, MEMBER_CLOUD
from skerry.node.periodic import run_tasks
from skerry.node.state_directory import StateDirectory
from tests.support.clients import User
from tests.support.transport import InProcess

_ORIGIN = "http://127.0.0.1:5000"


class MovableClock(Clock):
    def __init__(self):
        self._ahead = timedelta()

    def now(self):
        return super().now() + self._ahead

    def advance(self, **span):
        self._ahead += timedelta(**span)


class LocalCloud:
    """No periodic task runs in the background. A test calls `run_periodic` for them."""

    def __init__(self, state_dir, assignments=(), *, simulate):
        self.state = StateDirectory(state_dir)
        self.clock = MovableClock()
        self.wrap_step = run_plainly
        self._assignments = ["profile=lab", f"simulate={simulate}", NO_DNS_FORWARDING, *assignments]
        self._transport = InProcess()
        self._opened, self._engine = ExitStack(), ExitStack()
        self._numbers = itertools.count(1)

    def start(self):
        self.state.path.mkdir(parents=True, exist_ok=True)
        settings = configuration.load(None, self._assignments, {}, {})
        node = Cloud(self.state, settings, self.clock, lambda *step: self.wrap_step(*step))
        self.node = self._opened.enter_context(closing(node))
        lifecycle.prepare(node, _ORIGIN)
        application = self._opened.enter_context(closing(api.application(node)))
        self._transport.application = WithDashboard(application)
        self._engine.enter_context(lifecycle.running(node))

    def stop(self):
        """End the control plane, as Ctrl-C does."""
        self._engine.close()
        self._opened.close()

    def restart(self, *assignments):
        self.stop()
        self._assignments += assignments
        self.start()

    def down(self):
        """Do what `skerry down` does, and return its lines."""
        self.settle()
        self._engine.close()
        return list(lifecycle.shut_down(self.node))

    def close(self):
        self.stop()
        self._transport.shut_down()

    @contextmanager
    def paused(self):
        """Accept requests, and run no operation until the block ends."""
        self.settle()
        self._engine.close()
        try:
            yield
        finally:
            self.restart()

    def settle(self):
        """Return once no operation holds a resource."""
        until(lambda: is_idle(self.node), "the operations to end")

    def run_periodic(self):
        run_tasks(self.node)
        self.settle()

    def audit(self):
        self.settle()
        return audit.run(self.node)

    def fault(self, call, **how):
        self.admin.post("/skerry/v1/faults", call=call, **({"fail": True} | how))

    @contextmanager
    def hanging(self, call, **how):
        """Keep a call of the simulated drivers from returning until the block ends."""
        self.fault(call, delay=3600, **({"fail": False} | how))
        try:
            yield
        finally:
            self.faults.clear()

    def await_faults(self):
        """Return once each fault has met as many calls as it was set for."""
        until(lambda: not self.faults.pending(), "the calls to reach their drivers")

    @property
    def faults(self):
        return self.node.backends.faults

    @cached_property
    def demo(self):
        return User(User.auth_of(self.state, MEMBER_CLOUD), self._transport)

    @cached_property
    def admin(self):
        return User(User.auth_of(self.state, ADMIN_CLOUD), self._transport)

    @cached_property
    def stranger(self):
        """A member of another project."""
        return self.new_user("member")

    def new_user(self, role, project_id=None):
        """Sign in as a new user who has a role on a project, by default a new one."""
        own = self.admin.register(f"user{next(self._numbers)}", role, project_id)
        return User(User.auth_of(self.state, MEMBER_CLOUD) | own, self._transport)


def is_idle(node):
    with node.db.read() as tx:
        return not node.engine.held(tx)
