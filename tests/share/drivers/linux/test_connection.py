"""Reaching a machine over SSH, and what happens while that fails."""

import pytest

from skerry.cli.client import until
from skerry.core.errors import Invalid, Refusal
from skerry.core.table import new_id
from skerry.host.ssh import SshShell, Unreachable
from skerry.node import configuration
from skerry.node.backends import Backends
from skerry.share.drivers.protocol import Server
from tests.share import factories as make
from tests.share.machine import HOST
from tests.support.scenarios import id_in


@pytest.fixture
def shell(machine, state_dir):
    return SshShell(HOST, str(machine.ssh_config), state_dir / "ssh")


def test_arguments_and_input_arrive_as_they_are(shell):
    words = ["", "a b", "$(id) `id` ; ' \"", "two\nlines\n", "\\n\\c", "%s", "-n", "\udcff", "*"]
    assert shell.run("printf", r"%s\0", *words).split("\0")[:-1] == words
    assert shell.run("cat", stdin="\nfirst\n\n\0") == "\nfirst\n\n\0"


def test_calls_share_one_connection(shell):
    assert len({shell.run("pgrep", "-x", "sshd|sshd-session") for _ in range(3)}) == 1


def test_what_a_login_prints_is_not_taken_for_output(machine, shell):
    machine.run("sed -i 1s,/sh,/bash, /etc/passwd; echo 'echo Welcome' >/root/.bashrc")
    assert shell.run("echo", "hello") == "hello\n"


@pytest.mark.parametrize("checking", ["", "StrictHostKeyChecking no\n"])
def test_a_changed_host_key_is_refused(machine, shell, checking):
    other = machine.ssh_config.with_name("key.pub").read_text()
    machine.known_hosts.write_text(f"{HOST} {other}")
    machine.ssh_config.write_text(checking + machine.ssh_config.read_text())
    with pytest.raises(Unreachable, match="Host key verification failed"):
        shell.run("true")


def test_an_unknown_host_key_is_refused_with_what_to_do(machine, shell):
    machine.known_hosts.write_text("")
    with pytest.raises(Unreachable, match=r"Check its key once with `ssh -F \S+ filer true`"):
        shell.run("true")


def test_an_account_that_cannot_become_root_is_refused(machine, shell):
    machine.run("cp -r /root/.ssh /home/alice; chmod -R a+rX /home")
    machine.ssh_config.write_text(machine.ssh_config.read_text().replace("User root", "User alice"))
    with pytest.raises(Unreachable, match=r"cannot be reached as root over SSH: .*sudo"):
        shell.run("true")


@pytest.mark.parametrize("host", ["-oProxyCommand=id", "a b", "a;b", "$(id)", "a\n", ""])
def test_a_host_name_is_never_an_option_or_a_command(state_dir, host):
    with pytest.raises(Refusal, match="is not an SSH host name"):
        SshShell(host, None, state_dir)


def test_one_machine_is_not_managed_under_two_names(machine, state_dir):
    settings = configuration.load(None, machine.settings(servers=True), {}, {})
    driver = Backends(state_dir, settings).shares[-1].usable()
    driver.manage_server(Server(new_id(), HOST), HOST, {})
    with pytest.raises(Refusal, match="already managed, as filer"):
        driver.manage_server(Server(new_id(), "filer.example"), "filer.example", {})


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ([], "needs either driver_handles_share_servers = true, or the driver option 'host'"),
        (["host=a", "sshconfig=/a"], "has no driver option 'sshconfig'. It has: ssh_config, host"),
        (["host=a", "pool1_directory=srv"], "needs an absolute path as 'pool1_directory'"),
    ],
)
def test_wrong_options_are_named(state_dir, options, said):
    own = ["driver=linux", *(f"driver_options.{each}" for each in options)]
    settings = configuration.load(None, [f"share.backends.office.{each}" for each in own], {}, {})
    with pytest.raises(Invalid, match=said):
        Backends(state_dir, settings)


def test_a_machine_that_is_away_holds_up_nothing_and_is_taken_up_again(machine, office):
    machine.serve("/data/a", exports="/data/a 10.1.0.1(rw) 10.1.0.2(rw)\n")
    admin, share = office.admin, office.manage("/data/a")
    revoked = office.rules(share)["10.1.0.1"]
    with machine.away():
        admin.wait(refused := make.request_rule(admin, share, "10.1.0.3"), "error")
        assert "The file server filer cannot be reached" in admin.messages(id_in(refused))[0]
        admin.act(share, "deny_access", {"access_id": revoked["id"]})
        admin.wait(f"{make.RULES}/{revoked['id']}", "error")
        assert "Access for 10.1.0.1 is not revoked yet" in admin.messages(revoked["id"])[0]
        admin.request("DELETE", share)
        office.cloud.settle()
        assert admin.get(share)["status"] == "available"
        assert [each.problem for each in office.cloud.audit().findings] == ["unreachable"]
        make.make_share(office.cloud.demo)

    def is_revoked():
        office.cloud.run_periodic()
        return machine.exported() == {"/data/a": {"10.1.0.2": "rw"}}

    until(is_revoked, "the rule to be revoked", 30)
    for rule in (revoked, {"id": id_in(refused)}):
        make.deny(admin, share, rule)
    make.allow(admin, share, "10.1.0.3")
