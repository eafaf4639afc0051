"""Every route is tried by every kind of caller, and with the ids of another project.

tests/SERVICE/access.txt says who may use each route, in lines of `WHO PATH VERB...`. A verb is a
method or the name of an action. WHO is one of `ALLOWED`. A route that is meant to say more than
"not found" about a foreign id is listed, with why, in its specimens' `ANSWERS_STRANGERS`.
"""

import re
from pathlib import Path

import pytest
from msgspec import inspect

from tests.support import routes
from tests.support.routes import PACKAGES, masked, rehearsal, targets

ALLOWED = {
    "anyone": {"nobody", "reader", "member", "manager", "admin"},
    "reader": {"reader", "member", "manager", "admin"},
    "member": {"member", "manager", "admin"},
    "manager": {"manager", "admin"},
    "user": {"member", "admin"},  # The user whom it is about, who here is the member.
    "self": {"member"},  # That user alone.
    "admin": {"admin"},
}
NAME = "zqconfidential"
_REFUSAL = re.compile("needs a token|needs the role|Only an administrator|by its own user")
_SWEEPING = {"all_tenants": "1", "all_projects": "1", "is_public": "all", "visibility": "all"}


def expectations(package):
    lines = (Path(__file__).parent / package / "access.txt").read_text().splitlines()
    return {(path, verb): who for who, path, *verbs in map(str.split, lines) for verb in verbs}


def key_of(target):
    return target.route.path or f"{target.route.base}/", target.verb


@pytest.mark.parametrize("package", PACKAGES)
def test_every_route_has_a_case(package):
    cases, live = expectations(package), {key_of(each) for each in targets(package)}
    file = f"tests/{package}/access.txt"
    lines = "\n".join(f"WHO {path} {verb}" for path, verb in sorted(live - cases.keys()))
    assert not lines, f"Add to {file}, with WHO as one of {', '.join(ALLOWED)}:\n{lines}"
    assert not cases.keys() - live, f"Remove from {file} what is no longer served."


@pytest.mark.slow
def test_every_route_admits_only_whom_it_should_and_keeps_projects_apart(cloud):
    theirs = routes.furnish(cloud, cloud.demo, NAME)
    own = routes.furnish(cloud, cloud.stranger, "other")
    callers = {role: cloud.new_user(role, cloud.demo.project_id) for role in ("reader", "manager")}
    callers |= {"nobody": callers["reader"], "member": cloud.demo, "admin": cloud.admin}
    with rehearsal(cloud) as written:
        intruder = Intruder(cloud.stranger, own, theirs, written)
        faults = []
        for package in PACKAGES:
            cases = expectations(package)
            for target in (each.reaching() for each in targets(package)):
                found = [*try_roles(callers, target, theirs, cases.get(key_of(target)))]
                found += [*intruder.try_path(target), *intruder.try_body(target)]
                found += intruder.try_query(target)
                faults += [f"{target}: {fault}" for fault in found]
    assert not faults, "\n".join(faults)


def try_roles(callers, target, furnished, who):
    for role, user in callers.items() if who else ():
        headers = {"X-Auth-Token": ""} if role == "nobody" else {}
        values, body = target.path_values(furnished), target.body(furnished)
        reply = target.send(user, values, body, query=target.query(furnished), headers=headers)
        status = reply.status_code
        if role not in ALLOWED[who]:
            is_hidden = status == 404 and who in ("user", "self")
            if status != (401 if role == "nobody" else 403) and not is_hidden:
                yield f"{role} was not refused: {status} {reply.text[:200]}"
        elif status >= 500 or (status in (401, 403) and _REFUSAL.search(reply.text)):
            yield f"{role} was refused: {status} {reply.text}"
        elif status == 404 and role == "member" and target.verb == "GET":
            yield f"the owner finds nothing, so mend the specimen: {reply.text}"


class Intruder:
    """A member of another project, to whom a foreign id must look like one that does not exist."""

    def __init__(self, user, own, theirs, written):
        self._user, self._own, self._theirs, self._written = user, own, theirs, written
        self._secrets = {NAME} | {
            value
            for package, specimens in theirs.items()
            for field, value in specimens.items()
            if value != own[package][field]
        }

    def try_path(self, target):
        own, theirs = target.path_values(self._own), target.path_values(self._theirs)
        foreign = {field: value for field, value in theirs.items() if value in self._secrets}
        body = target.body(self._own)
        exempt = getattr(routes.specimens_of(target.package), "ANSWERS_STRANGERS", ())
        is_exempt = f"{target.verb} {target.route.path}" in exempt
        # All of the path, and then its last part below the intruder's own resource.
        for swapped in [foreign, dict([*foreign.items()][-1:])][: len(foreign)]:
            self._written.clear()
            reply = target.send(self._user, own | swapped, body)
            if self._written or not (is_exempt or reply.status_code in (401, 403, 404)):
                yield f"a foreign {[*swapped]} gave {reply.status_code} {reply.text[:200]}"
            if is_exempt:
                yield from self._leaks([*swapped], reply, swapped.values())
                continue
            absent = {field: _absent(value) for field, value in swapped.items()}
            other = target.send(self._user, own | absent, body)
            yield from self._compare([*swapped], reply, other, swapped.values())

    def try_body(self, target):
        values = target.path_values(self._own)
        for field, kind, put in target.variants(self._own) if target.shape else ():
            options = kind.types if isinstance(kind, inspect.UnionType) else [kind]
            is_text = any(isinstance(each, inspect.StrType) for each in options)
            if is_text and (value := target.specimen(self._theirs, field)) in self._secrets:
                replies = [target.send(self._user, values, put(v)) for v in (value, _absent(value))]
                if replies[0].is_success and replies[1].is_success:  # It is kept as mere text.
                    yield from self._leaks(field, replies[0], [value])
                else:
                    yield from self._compare(field, *replies, [value])

    def try_query(self, target):
        if target.verb != "GET":
            return
        values = target.path_values(self._own)
        plain = target.send(self._user, values, query=_SWEEPING)
        yield from self._leaks("the widest query", plain, [])
        if target.fields or plain.status_code == 403:
            return
        probes = {word: target.specimen(self._theirs, word) for word in target.words}
        probes = {word: value for word, value in probes.items() if value in self._secrets}
        listed = self._listed_id(target)
        probes |= {"name": NAME, "name~": NAME} | dict.fromkeys(
            ["id", "marker"] if listed else [], listed
        )
        for word, value in probes.items():
            ask = [_SWEEPING | {word: each} for each in (value, _absent(value))]
            replies = [target.send(self._user, values, query=query) for query in ask]
            yield from self._compare(f"?{word}", *replies, [value])

    def _listed_id(self, target):
        """Return the foreign id of the kind that a list holds."""
        collection = target.route.path.removesuffix("/detail")
        for each in targets(target.package):
            if len(each.fields) == 1 and each.route.path == f"{collection}/{{{each.fields[0]}}}":
                value = each.specimen(self._theirs, each.fields[0])
                return value if value in self._secrets else None
        return None

    def _compare(self, where, reply, other, sent):
        yield from self._leaks(where, reply, sent)
        said = [
            (status, text.replace(_absent(NAME), NAME))
            for status, text in map(masked, (reply, other))
        ]
        if said[0] != said[1]:
            yield f"{where} tells a foreign id from an absent one: {str(said)[:500]}"

    def _leaks(self, where, reply, sent):
        for secret in self._secrets - {*sent}:
            if secret in reply.text and not any(secret in each for each in sent):
                yield f"{where} revealed {secret}: {reply.text[:200]}"


def _absent(value):
    return value[:-4] + ("0000" if not value.endswith("0000") else "1111")
