"""One of the threads that send requests."""

from skerry.cli.client import until
from tests.model.things import SIZE, Thing

MOST = {"image": 5, "volume": 7, "snapshot": 4, "server": 3, "share": 3, "share snapshot": 4}


class Pointless(Exception):
    """The action has nothing to act on, so it is not counted."""


class Declined(Exception):
    """The cloud has refused the action."""


class Actor:
    def __init__(self, world, random):
        self.world, self.data, self.random = world, world.data, random

    def pick(self, *kinds, where=lambda thing: True):
        """Favour what was touched last, so that requests conflict."""
        fitting = [each for each in list(self.world.things) if each.kind in kinds and where(each)]
        recent = [each for each in list(self.world.recent) if each in fitting]
        thing = self.one_of(recent if recent and self.chance(0.6) else fitting)
        self.world.recent.append(thing)
        if self.chance(0.5):
            self.await_rest(thing)
        return thing

    def await_rest(self, thing):
        until(lambda: not (row := self.data.row(thing)) or not row.operation_id, thing.path)

    def one_of(self, options):
        if not options:
            raise Pointless
        return self.random.choice(options)

    def chance(self, probability):
        return self.random.random() < probability

    def has_room(self, kind):
        return sum(each.kind == kind for each in list(self.world.things)) < MOST[kind]

    def need_room(self, kind):
        if not self.has_room(kind):
            raise Pointless

    def send(self, method, path, /, **body):
        reply = self.world.user.send(method, path, **body)
        self.world.note(f"{reply.status_code} {method} {path} {body or ''}")
        assert reply.status_code != 500, reply.text
        if reply.is_error:
            raise Declined
        return reply

    def act(self, thing, name, body=None):
        return self.send("POST", f"{thing.path}/action", **{name: body})

    def create(self, kind, collection, noun, fields, origin, **more):
        self.need_room(kind)
        made = self.send("POST", collection, **{noun: fields}).json()[noun]
        return self.world.add(Thing(kind, f"{collection}/{made['id']}", origin, **more))

    def write(self, thing, how):
        with thing.writing:
            if not how(value := self.value()):
                raise Declined
            thing.values.append(value)
            self.world.note(f"Wrote {value} to {thing.path}.")

    def value(self):
        return self.random.randbytes(SIZE // 2).hex().encode()
