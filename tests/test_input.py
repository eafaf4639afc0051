"""No request gives a 500, and both databases answer alike.

The requests come from a seeded generator and the live route table. To search further than CI does,
set SKERRY_TEST_SEED, and SKERRY_TEST_EFFORT to a multiple of the usual number of requests.
"""

import json
import os
import random
import shutil
from collections import defaultdict
from contextlib import contextmanager
from unittest.mock import patch
from urllib.parse import quote

import pytest

from skerry.http.call import Query
from skerry.http.policy import MEMBER
from skerry.http.routes import KnownParameters
from tests.support import routes
from tests.support.routes import masked, narrowing, rehearsal, targets

SEED = os.environ.get("SKERRY_TEST_SEED", "1")
EFFORT = int(os.environ.get("SKERRY_TEST_EFFORT", "1"))

NOISE = "".join(map(chr, random.Random(0).choices(range(0x4E00, 0x9FFF), k=3000)))  # No index fits.
TEXTS = [
    *("", " ", "-1", "0", "1.5", "1e999", "nan", "٣", "²", "9" * 30, "9" * 5000, "true", "None"),
    *(
        "a,b",
        "'\";\n%s%00{}",
        "../../x",
        "%",
        "_",
        "\\",
        "(",
        "Ä名😀",
        "\u202e\r\n",
        "x" * 256,
        NOISE,
    ),
    *(
        "{'a': 1}",
        "{'a': '\\ud800'}",
        "[" * 300,
        'in:"',
        "a:b:c",
        "@#",
        ":desc",
        "name," * 400 + "id",
    ),
    *("0000-01-01", "9999-12-31T23:59:59-23:59", "gt:0001-01-01T00:00+23:59", "::/0", "1.2.3.4/33"),
]
VALUES = [
    *TEXTS,
    *(None, True, False, 0, -1, 2**31 - 1, 2**31, 2**63, 10**400, -(2**63) - 1, 0.5, 1e308),
    *(
        [],
        {},
        [None],
        [[]],
        [{}],
        ["x"] * 2000,
        {"": ""},
        {"a": None},
        {"a": {"b": []}},
        {NOISE: 1},
    ),
    *("a\0b", "\ud800", json.loads("[" * 40 + "]" * 40)),
]
BODIES = [b"", b"{", b"\xff\xfe", b"null", b"[]", b"NaN", b"1" * 5000, b"[" * 100_000, b'{"a":1}x']
VERSIONS = ["", "x", "1", "2.", "2.01", "3.-1", "99.99", "2." + "9" * 50, "latest", "2.1 2.2"]


def requests(target, furnished):
    """Yield the arguments of `Target.send`, the same ones for any cloud."""
    chance = random.Random(f"{SEED} {target}")
    values, body = target.path_values(furnished), target.body(furnished)
    plain = {"values": values, "body": body, "query": target.query(furnished)}
    yield plain
    for _ in range(EFFORT):
        for field in values:
            yield plain | {"values": values | {field: quote(chance.choice(TEXTS[1:]), safe="")}}
        if span := target.api.versions:
            major, highest = span.highest
            yield plain | {"version": chance.choice(VERSIONS)}
            yield plain | {"version": f"{major}.{chance.randint(0, highest)}"}
        if target.shape:
            yield plain | {"raw": chance.choice(BODIES)}
            for name, kind, put in target.variants(furnished):
                for value in (chance.choice(VALUES), chance.choice(VALUES)):
                    yield plain | {"body": put(value)}
                if isinstance(fitting := target.example(furnished, kind, name), dict):
                    fitting |= {chance.choice(TEXTS + target.words): chance.choice(VALUES)}
                yield plain | {"body": put(fitting)}


def replies(target, furnished, user):
    """Yield each request in words, with its reply."""
    for arguments in requests(target, furnished):
        yield ascii(arguments)[:300], target.send(user, **arguments)
    values, body = target.path_values(furnished), target.body(furnished)
    query = target.query(furnished)
    if target.send(user, values, body, query=query).is_error:
        return
    chance = random.Random(f"{SEED} {target} query")
    is_list = target.verb == "GET" and not target.fields
    for text in chance.sample(TEXTS, min(EFFORT * (2 if is_list else 1), len(TEXTS))):
        share = max(
            1, min(800 // (text.count(",") + 1), 25_000 // (len(quote(text)) + 30))
        )  # Within the limits of a URL.
        words = chance.sample(target.words, min(len(target.words), share * 10))

        def ask(names, text=text):
            return target.send(user, values, body, query=query | dict.fromkeys(names, text))

        for start in range(0, len(words), share):
            for names, reply in narrowing(words[start : start + share], ask):
                yield f"?{names[:3]}={ascii(text)[:60]}", reply


@contextmanager
def ignoring_unknown_parameters():
    """Or nearly every word would need a request of its own. test_filters.py covers the refusal."""
    with patch.object(Query, "refuse_ignored"), patch.object(KnownParameters, "refuse_others"):
        yield


def survey(cloud, chosen):
    """Return what each request was told, and the requests that failed."""
    furnished = routes.furnish(cloud, cloud.demo, "Ärger")
    told, failed = defaultdict(list), []
    with rehearsal(cloud), ignoring_unknown_parameters():
        for target in chosen:
            user = cloud.admin if target.route.allow.name in ("ADMIN", "OBSERVER") else cloud.demo
            for request, reply in replies(target, furnished, user):
                is_short = reply.is_error or target.verb == "GET"
                said = _gist(reply) if is_short else reply.status_code
                told[f"{target} {target.version}"].append((request, said))
                if reply.status_code >= 500:
                    failed.append(f"{target} {request}: {reply.text}")
    return told, failed


def _gist(reply):
    """An error's text, or how many rows each list has."""
    if reply.is_error:
        return masked(reply)
    document = reply.json() if reply.text.startswith("{") else {}
    return reply.status_code, {k: len(v) for k, v in document.items() if isinstance(v, list)}


@pytest.mark.slow
@pytest.mark.timeout(1200 * EFFORT)
@pytest.mark.parametrize("stride", [4, pytest.param(1, marks=pytest.mark.extended)])
def test_no_request_fails_and_both_databases_agree(
    open_cloud, state_dir, postgresql_server, stride
):
    """PostgreSQL gets every GET, where queries differ most, and of the rest one in `stride`."""
    # Faults outlast a rollback.
    chosen = [each for each in targets() if each.route.path != "/faults"]
    compared = [each for n, each in enumerate(chosen) if each.verb == "GET" or n % stride == 0]
    with open_cloud(simulate=True) as cloud:
        on_sqlite, failed = survey(cloud, chosen)
    assert not failed, "\n".join(failed)
    shutil.rmtree(state_dir)
    with open_cloud(f"database={postgresql_server.new_database()}", simulate=True) as cloud:
        on_postgresql, failed = survey(cloud, compared)
    assert not failed, "\n".join(failed)
    for target, told in on_postgresql.items():
        for (request, first), (_, second) in zip(on_sqlite[target], told, strict=True):
            assert first == second, f"{target} {request}"


@pytest.mark.slow
@pytest.mark.timeout(600 * EFFORT)
def test_whatever_is_accepted_is_carried_out_and_can_be_listed(cloud, caplog):
    furnished, failed = routes.furnish(cloud, cloud.demo, "Ärger"), []
    changes = [each for each in targets() if each.route.allow is MEMBER]
    lists = [each for each in targets() if each.verb == "GET"]
    for target in sorted(changes, key=lambda each: "delete" in each.verb.lower()):
        for arguments in requests(target, furnished):
            if (reply := target.send(cloud.demo, **arguments)).status_code >= 500:
                failed.append(f"{target} {ascii(arguments)[:300]}: {reply.text}")
            if reply.is_success and target.route.action:
                cloud.settle()
    for target in lists:
        reply = target.send(cloud.admin, target.path_values(furnished), query={"all_tenants": 1})
        if reply.status_code >= 500:
            failed.append(f"{target}: {reply.text}")
    cloud.settle()
    assert not failed, "\n".join(failed)
    assert not [record for record in caplog.records if record.exc_info]
