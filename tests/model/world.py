"""A cloud and its model, and the comparison of the two."""

import threading
from collections import deque
from datetime import datetime

from skerry.compute.tables import GUESTS
from skerry.core.messages import MESSAGES
from skerry.volume.tables import ATTACHMENTS
from tests.image.factories import IMAGES
from tests.model.actions import reset_body
from tests.model.data import TABLES, Data, Files
from tests.model.things import ANYTHING, Thing
from tests.network.factories import make_subnet
from tests.share import factories as shares
from tests.support.scenarios import id_in
from tests.volume import factories as volumes

_WHOLE = ("available", "in-use", "active")


class World:
    def __init__(self, cloud, store):
        self.cloud, self.data = cloud, Data(cloud, store)
        self.user = volumes.latest(cloud.admin)
        self.things, self.recent, self.trace = [], deque(maxlen=4), deque(maxlen=1000)
        self.compared = 0  # Times that a resource's data was read back and had to match.
        self.periodic_lock, self._adding = threading.Lock(), threading.Lock()
        self.image_format = "qcow2" if isinstance(store, Files) else "raw"
        self.networks = [{"uuid": make_subnet(self.user)["network_id"]}]
        self.volume_types = [
            volumes.make_type(cloud, volume_backend_name="alpha"),
            volumes.make_type(cloud, volume_backend_name="beta"),
            volumes.make_type(cloud, multiattach="<is> True"),
            volumes.make_type(cloud, replication_enabled="<is> True"),
        ]
        replicated = shares.make_type(self.user, replication_type="readable")
        self.share_types = [shares.make_type(self.user), replicated]
        self.reset_instances, self._stale_promotions = set(), set()

    def add(self, thing):
        with self._adding:
            if known := next((each for each in self.things if each.path == thing.path), None):
                return known
            self.things.append(thing)
            self.recent.append(thing)
            self.note(f"There is {thing.path}.")
        return thing

    def note(self, line):
        self.trace.append(f"{datetime.now():%T.%f} {line}")

    def audit(self):
        """An administrator may reset a status to a false one, which the audit rightly reports.

        Such a resource is put in error, and then nothing may be left to report.
        """
        if findings := self.cloud.audit().findings:
            subjects = {each.subject for each in findings}
            for kind, path, ids in self._reset_this_round():
                if subjects & ids:
                    self.note(f"The audit puts {path} in error.")
                    self.user.post(f"{path}/action", **reset_body(kind, "error"))
            findings = self.cloud.audit().findings
        return [f"The audit says: {each}" for each in findings]

    def compare(self):
        """Return each way in which the data differs from the model, and begin the next round."""
        self._allow_stale_promotions()
        found = {thing: self.data.read(thing) for thing in self.things}
        complaints = {thing.path: self._judge(thing, value) for thing, value in found.items()}
        for thing in found:
            thing.remember()
        for thing, value in found.items():
            thing.start_round(None if thing.root else value)
            held = {each.server_id for each in self.data.rows(ATTACHMENTS, volume_id=thing.id)}
            thing.owners = [each for each in thing.owners if each.id in held]
        self.things = [each for each in self.things if self.data.row(each)]
        self.reset_instances.clear()
        self._adopt("image", IMAGES)
        self._adopt("share snapshot", shares.SNAPSHOTS)
        self.note("The round has ended.")
        return [f"{path} {complaint}" for path, complaint in complaints.items() if complaint]

    def _judge(self, thing, value):
        row = self.data.row(thing)
        if thing.root:  # Its data is its volume's.
            return None if row or thing.is_doomed else "is gone, and nobody deleted it."
        for place in thing.left_at[::-1]:
            value = value or self.data.read_at(place)
        allowed, is_whole = thing.allowed(), row and row.status in _WHOLE
        if value is None:
            if is_whole and not thing.values and ANYTHING not in allowed:
                return f"is {row.status}, and has no data."
            return None if thing.may_be_gone else "has lost its data, and nobody deleted it."
        if ANYTHING in allowed or not (thing.values or is_whole):
            return None
        self.compared += 1
        return None if value in allowed else f"holds {value}, and should hold one of {allowed}."

    def _reset_this_round(self):
        """Yield the kind and the path of each, and the ids by which the audit may name it."""
        for thing in self.things:
            if thing.was_reset and (row := self.data.row(thing)):
                ids = {row.id}
                if thing.kind == "share":
                    ids.add(row.instance_id)
                elif thing.kind == "share snapshot":
                    (share,) = self.data.rows(TABLES["share"], id=row.share_id)
                    ids |= {row.instance_id(each) for each in (share.instance_id, *row.copies)}
                elif thing.kind == "server":
                    ids |= {each.id for each in self.data.rows(GUESTS, server_id=row.id)}
                yield thing.kind, thing.path, ids
        for path in self.reset_instances:
            yield "instance", path, {id_in(path)}

    def _allow_stale_promotions(self):
        """A promotion goes on without an active instance that fails, and tells the owner so."""
        for message in self.data.rows(MESSAGES, action="share.replica.promote"):
            if message.id not in self._stale_promotions and "with its data of" in message.text:
                self._stale_promotions.add(message.id)
                for share in (each for each in self.things if each.id == message.resource_id):
                    share.replacements.append(share.ever())

    def _adopt(self, kind, collection):
        """Take on what the cloud has made by itself."""
        known = {each.id for each in self.things}
        for row in self.data.rows(TABLES[kind]):
            if row.id not in known:
                thing = self.add(Thing(kind, f"{collection}/{row.id}", is_passing=kind == "image"))
                thing.start_round(self.data.read(thing))
