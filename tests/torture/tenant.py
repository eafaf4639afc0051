"""A user who makes random requests, and knows what must have come of them."""

import random
import time
from collections import Counter
from dataclasses import dataclass, field

from skerry.core.errors import DriverError, SkerryError
from tests.compute.factories import SERVERS
from tests.image.factories import make_image
from tests.network.factories import PORTS, make_subnet
from tests.share import factories as shares
from tests.share.factories import REPLICAS, SHARES, SNAPSHOTS
from tests.support.scenarios import id_in
from tests.torture.site import CutOff
from tests.volume.factories import VOLUMES

VOLUME_SNAPSHOTS = "/volume/v3/snapshots"
_MOST = {SERVERS: 1, REPLICAS: 2}  # Of other things, 4.
_AT_REST = {"available", "in-use", "ACTIVE", "SHUTOFF", "DOWN"}


@dataclass
class Thing:
    path: str
    expected: dict = field(default_factory=dict)  # Fields of its view.
    exists: bool | None = True  # None after a delete that got no reply.
    content: dict = field(default_factory=dict)  # A share's files, or a volume's first bytes.


class Tenant:
    def __init__(self, user, seed, host, state_dir):
        self.requests, self.checksums = Counter(), 0
        self._user, self._host, self._state_dir = user, host, state_dir
        self._chance, self._things, self._faults = random.Random(seed), [], []
        self._bytes = self._chance.randbytes(2**16)
        self._image_id = id_in(make_image(user, bytes(512) + self._bytes))
        self._subnet = make_subnet(user)
        self._isolated = shares.isolated(user, self._subnet)
        self._replicated = shares.make_type(user, replication_type="readable")

    def work(self, count, pause):
        moves = [getattr(self, name) for name in dir(self) if name.startswith("move_")]
        for _ in range(count):
            time.sleep(self._chance.uniform(0, pause))
            self._chance.choice(moves)()

    def move_create_volume(self):
        if source := self._chance.random() < 0.5 and self._pick(VOLUMES, VOLUME_SNAPSHOTS):
            key = "source_volid" if source.path.startswith(VOLUMES) else "snapshot_id"
            self._create(VOLUMES, "volume", {key: id_in(source.path)}, source.content)
        else:
            self._create(
                VOLUMES, "volume", {"size": 1, "imageRef": self._image_id}, {512: self._bytes}
            )

    def move_snapshot_volume(self):
        if volume := self._pick(VOLUMES):
            self._create(
                VOLUME_SNAPSHOTS, "snapshot", {"volume_id": id_in(volume.path)}, volume.content
            )

    def move_extend(self):
        if (thing := self._pick(VOLUMES, SHARES)) and (size := thing.expected.get("size", 9)) < 4:
            action = "os-extend" if thing.path.startswith(VOLUMES) else "extend"
            self._act(thing, action, {"new_size": size + 1}, size=size + 1)

    def move_create_share(self):
        fields = {"share_proto": "NFS", "size": 1}
        if snapshot := self._chance.random() < 0.4 and self._pick(SNAPSHOTS):
            self._create(SHARES, "share", {"snapshot_id": id_in(snapshot.path)}, snapshot.content)
        else:
            kind = self._chance.choice([self._isolated, *[{"share_type": self._replicated}] * 3])
            self._create(SHARES, "share", fields | kind)

    def move_write_to_share(self):
        if (share := self._pick(SHARES)) and (export := self._admit(share)) and self._host:
            name, text = (self._chance.randbytes(8).hex() for _ in range(2))
            try:
                self._host.write(export, name, text)
                share.content[name] = text
            except DriverError:  # It is between two instances, or the rule is not active yet.
                pass

    def move_snapshot_share(self):
        if share := self._pick(SHARES):
            self._create(SNAPSHOTS, "snapshot", {"share_id": id_in(share.path)}, share.content)

    def move_replicate(self):
        if share := self._pick(SHARES):
            found = self._get(f"{REPLICAS}?share_id={id_in(share.path)}")
            if found and len(found) == 1:
                self._send("POST", REPLICAS, share_replica={"share_id": id_in(share.path)})
            elif found:
                path = f"{REPLICAS}/{found[1]['id']}"
                self._send(
                    *self._chance.choice([("DELETE", path), ("POST", f"{path}/action")]),
                    promote=None,
                )

    def move_create_port(self):
        self._create(PORTS, "port", {"network_id": self._subnet["network_id"]})

    def move_create_server(self):
        networks = [{"uuid": self._subnet["network_id"]}]
        fields = {"name": "t", "flavorRef": "42", "imageRef": self._image_id, "networks": networks}
        self._create(SERVERS, "server", fields)

    def move_switch_power(self):
        if server := self._pick(SERVERS):
            action, status = self._chance.choice([("os-stop", "SHUTOFF"), ("os-start", "ACTIVE")])
            self._act(server, action, None, status=status)

    def move_delete(self):
        for _ in range(2):
            if thing := self._pick(""):
                reply = self._send("DELETE", thing.path)
                if reply is None:
                    thing.exists = None
                elif reply.is_success or (reply.status_code == 404 and thing.exists is None):
                    thing.exists = False

    def verify(self):
        yield from self._faults
        for thing in self._things:
            view = self._get(thing.path)
            if thing.exists is not None and thing.exists != bool(view):
                yield f"{thing.path} {'is lost' if thing.exists else 'was not deleted'}"
            elif view:
                if view["status"] not in _AT_REST or not thing.expected.items() <= view.items():
                    yield f"{thing.path} should have {thing.expected}, and is {view}"
                if self._host:
                    yield from self._verify_content(thing)

    def _verify_content(self, thing):
        for place, wanted in thing.content.items():
            if thing.path.startswith(SHARES):
                export = self._admit(thing)
                self._user.wait(f"{shares.RULES}/{self._rules(thing)[0]['id']}", "active")
                found = self._host.read(export, place)
            elif thing.path.startswith(VOLUMES):
                (disk,) = self._state_dir.glob(f"volumes/**/{id_in(thing.path)}.volume")
                with disk.open("rb") as file:
                    file.seek(place)
                    found = file.read(len(wanted))
            else:
                continue
            self.checksums += 1
            if found != wanted:
                yield f"{thing.path} has other bytes at {place}"

    def _admit(self, share):
        """Return the export of a share on the public network, and see that it has a rule."""
        if self._rules(share) == []:
            self._act(share, "allow_access", {"access_type": "ip", "access_to": "172.24.4.0/24"})
        found = self._get(f"{share.path}/export_locations")
        return found and found[0]["path"].startswith("172.24.") and found[0]["path"]

    def _rules(self, share):
        return self._get(f"{shares.RULES}?share_id={id_in(share.path)}")

    def _live(self, *collections):
        return [t for t in self._things if t.exists is not False and t.path.startswith(collections)]

    def _pick(self, *collections):
        return self._chance.choice(self._live(*collections) or [None])

    def _create(self, collection, noun, fields, content=None):
        content = dict(content or {})
        if len(self._live(collection)) < _MOST.get(collection, 4):
            reply = self._send("POST", collection, **{noun: fields})
            if reply and reply.is_success:
                view = reply.json()[noun]
                expected = {"size": view["size"]} if "size" in view else {}
                self._things.append(Thing(f"{collection}/{view['id']}", expected, content=content))

    def _act(self, thing, action, body, **expected):
        reply = self._send("POST", f"{thing.path}/action", **{action: body})
        if reply is None:
            thing.expected = {k: v for k, v in thing.expected.items() if k not in expected}
        elif reply.is_success:
            thing.expected |= expected

    def _get(self, path):
        try:
            return self._user.get(path)
        except SkerryError:
            return None

    def _send(self, method, path, **body):
        """Return None if Skerry died before it answered."""
        try:
            reply = self._user.send(method, path, **body)
        except CutOff:
            self.requests["cut off"] += 1
            return None
        self.requests["acknowledged" if reply.is_success else "refused"] += 1
        if reply.is_server_error:
            self._faults.append(f"{method} {path} gave {reply.status_code}: {reply.text}")
        return reply
