"""One scenario, played in a project of its own, and what must have come of it."""

import itertools
import re
from functools import cached_property

from skerry.backup.tables import NO_PROJECT
from skerry.core import events
from skerry.core.lifecycle import action_of
from tests.test_operations import has_succeeded, row
from tests.torture.marks import Marks
from tests.torture.site import CutOff

# The one failure that a kill may cause. The guest then runs on at its source, as the manual says.
GIVEN_UP = re.compile(r"The last copy of share \S+ was interrupted\.")
_numbers = itertools.count()


class NeedsFault(Exception):
    """The scenario injects a fault, which would end with the process and hit others' calls."""


class Play:
    """To the scenario, this is the cloud."""

    def __init__(self, site, name, scenario):
        self.site, self.name, self.scenario = site, name, scenario
        self.node, self.state, self.settle = site.node, site.state, site.settle
        self.project_ids, self.marks = {NO_PROJECT} if scenario.alone else set(), Marks(self)
        self.demo, self.admin = self._new_project()

    @cached_property
    def stranger(self):
        return self._new_project()[0]

    def fault(self, *_, **__):
        raise NeedsFault

    def arrange(self):
        """Return whether the scenario can be played."""
        try:
            self._act = self.scenario.arrange(self)
        except NeedsFault:
            return False
        return True

    def act(self):
        """Have the request accepted once. If it is cut off, the events tell whether it was."""
        with self.node.db.read() as tx:
            self._cursor = events.latest(tx, 1)[0]["id"]
        self._resource_id = None
        while True:
            try:
                self._resource_id = self._act()
                return
            except CutOff:
                self.admin.get("/identity/v3/roles")  # Once it is back, no commit is under way.
                if any(each["request_id"] and each["operation_id"] for each in self._events()):
                    return

    def start_event(self):
        """Return the event with which the scenario's operation began, if it has."""
        wanted = f"{action_of(self.scenario.operation)}.start"
        return next((each for each in self._events() if each["event_type"] == wanted), None)

    def verify(self):
        if not (start := self.start_event()):
            yield "the request was accepted, and its operation never began"
            return
        resource_id = start["resource_id"]
        with self.node.db.read() as tx:
            own = events.after(tx, start["id"], 9, operation_id=start["operation_id"])
            later = events.after(tx, start["id"], 1000, resource_id=resource_id)
        # An attachment's end is told to both its volume and its server.
        ends = [each["event_type"] for each in own]
        has_ended = ends and sorted(ends) == sorted({e for e in ends if e.endswith(".end")})
        is_handed_on = not ends and any(e["event_type"].endswith(".start") for e in later)
        told = self.admin.messages(resource_id) if ends == ["server.live_migrate.error"] else []
        if not (has_ended or is_handed_on or any(map(GIVEN_UP.fullmatch, told))):
            yield f"its operation should have ended once, and has the events {ends}"
        if not has_succeeded(self, self.scenario, resource_id):
            found = row(self, self.scenario, resource_id)
            yield f"{resource_id} is {found.status if found else 'gone'}, not {self.scenario.ends}"
        yield from self.marks.verify()

    def _events(self):
        """Return this play's events since its request."""
        with self.node.db.read() as tx:
            if self._resource_id:
                return events.after(tx, self._cursor, 1000, resource_id=self._resource_id)
            found = (events.after(tx, self._cursor, 1000, project_id=p) for p in self.project_ids)
            return sorted(itertools.chain(*found), key=lambda each: each["id"])

    def _new_project(self):
        member, admin = self.site.new_project(f"{self.name}-{next(_numbers)}")
        self.project_ids.add(member.project_id)
        self.marks.watch(member)
        return member, admin
