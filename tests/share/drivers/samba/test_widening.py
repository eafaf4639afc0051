"""No change of rules gives anyone more than it names, whatever the share's parameters are."""

import random
from contextlib import suppress
from ipaddress import ip_address, ip_network
from itertools import product

from skerry.core.errors import Refusal
from skerry.share.drivers.protocol import Rule
from skerry.share.drivers.samba.clients import PARAMETERS, Clients

USERS, HOSTS = ("alice", "bertha", "carol"), ("10.0.0.1", "10.0.0.2", "10.0.1.1")
NETWORKS = (*HOSTS, "10.0.0.0/24", "0.0.0.0/0")
LEVELS = {None: 0, "ro": 1, "rw": 2}


def is_member(user, group):
    return group == "staff" and user in ("alice", "bertha")


def access(settings, user, host):
    """What smb.conf(5) says that a client gets. `test_clients.py` tries such shares for real."""

    def lists(key):
        names = settings[key].split()
        return user in names or ("@staff" in names and is_member(user, "staff"))

    def covers(key):
        hosts = settings[key].replace("ALL", "0.0.0.0/0").split()
        return any(ip_address(host) in ip_network(each) for each in hosts)

    is_host_out = covers("hosts deny") if settings["hosts deny"] else settings["hosts allow"]
    is_user_out = lists("invalid users") or (settings["valid users"] and not lists("valid users"))
    is_guest_out = user == "nobody" and settings["guest ok"] == "no"
    if (is_host_out and not covers("hosts allow")) or is_user_out or is_guest_out:
        return 0
    writes = lists("write list") or (settings["read only"] == "no" and not lists("read list"))
    return 0 if settings["available"] == "no" else 1 + writes


def random_share(pick):
    def some(names):
        return " ".join(pick.sample(names, pick.choice([0, 0, 1, 2])))

    settings = dict.fromkeys(PARAMETERS, "") | {"guest account": "nobody", "guest only": "no"}
    settings |= {key: pick.choice(["yes", "no"]) for key in ("read only", "guest ok")}
    settings |= {
        key: some([*USERS, "@staff"]) for key in ("valid users", "read list", "write list")
    }
    return settings | {
        "available": pick.choice(["yes"] * 5 + ["no"]),
        "invalid users": pick.choice([""] * 5 + ["bertha", "@staff"]),
        "hosts allow": some(NETWORKS),
        "hosts deny": pick.choice([""] * 3 + ["ALL", "10.0.0.2"]),
    }


def names(rule, user, host):
    return user == rule.to if rule.kind == "user" else ip_address(host) in ip_network(rule.to)


def test_a_change_gives_nobody_more_than_it_names():
    changes = 0
    for seed in range(1500):
        settings = random_share(pick := random.Random(seed))
        for _ in range(5):
            clients, level = Clients(settings, is_member), pick.choice(["ro", "rw"])
            to = pick.choice([*USERS, *NETWORKS])
            rule = Rule("user" if to in USERS else "ip", to, level)
            if is_denied := bool(clients.rules) and pick.random() < 0.5:
                rule = pick.choice(clients.rules)
            with suppress(Refusal):
                after = settings | (clients.denying if is_denied else clients.allowing)(rule)
                for client in product((*USERS, "nobody"), HOSTS):
                    old, new = access(settings, *client), access(after, *client)
                    if not names(rule, *client):
                        assert new >= old or rule.kind == "ip", (settings, rule, client)
                    is_granted = not is_denied and names(rule, *client)
                    assert new <= max(old, LEVELS[level] * is_granted), (settings, rule, client)
                changes, settings = changes + (after != settings), after
    assert changes > 1500
