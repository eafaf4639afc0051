"""`skerry server`, against a cloud that the unmodified `openstack` also drives."""

import json
import shutil
import sys

import pytest

from skerry.cli import sign_in
from skerry.core.errors import DriverError
from skerry.host import programs
from tests.compute.factories import make_server, shutdowns, take
from tests.image.factories import make_image
from tests.support.clients import User
from tests.support.openstack import OpenStack


@pytest.fixture
def user(skerry):
    return User(User.auth_of(skerry.state, "skerry"))


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.slow
def test_each_command_shuts_down_as_it_is_told(skerry, user, hard):
    server = make_server(user, name="c++ (web)")
    make_image(user, name="tools")
    for command, status, undo in (
        ("stop", "SHUTOFF", "os-start"),
        ("rescue --image tools", "RESCUE", "unrescue"),
        ("resize m1.tiny", "VERIFY_RESIZE", "revertResize"),
        ("shelve", "SHELVED_OFFLOADED", "unshelve"),
        ("migrate", "VERIFY_RESIZE", "confirmResize"),
        ("reboot", "ACTIVE", "unlock"),
    ):
        verb, *arguments = command.split()
        said = skerry.run("server", verb, "c++ (web)", *arguments, *["--hard-shutdown"] * hard)
        assert f"is {status}. The guest {'was forced off' if hard else 'shut down cleanly'}" in said
        assert shutdowns(user, server)[-1]["signals"] == (0 if hard else 1)
        take(user, server, undo)


@pytest.mark.slow
def test_it_finds_its_cloud_like_any_client_and_explains_what_fails(skerry, user, tmp_path):
    server_id = user.get(make_server(user, name="twin"))["id"]
    make_server(user, name="twin")
    shutil.copy(skerry.state.clouds_yaml, tmp_path)

    def run(words, *variables):
        command = [sys.executable, "-m", "skerry", "server", *words.split()]
        return programs.run("env", f"HOME={tmp_path}", *variables, *command, cwd=tmp_path)

    assert "forced off" in run(f"reboot {server_id} --hard")
    user.wait(f"/compute/v2.1/servers/{server_id}", "ACTIVE")
    admin = User(User.auth_of(skerry.state, "skerry-admin"))
    admin.post("/skerry/v1/faults", call="compute.prepare", fail=True)
    for words, variables, cause in (
        ("stop twin", [], "Several servers"),
        ("stop nobody", [], "no server with the name or id 'nobody'"),
        (f"resize {server_id} --flavor m1.tiny", [], "injected fault"),
        (f"migrate {server_id}", ["OS_CLOUD=skerry"], "403"),
        ("stop twin", ["OS_CLIENT_CONFIG_FILE=/none.yaml"], "no cloud 'skerry' in /none.yaml"),
    ):
        with pytest.raises(DriverError, match=cause):
            run(words, *variables)


def test_it_signs_in_to_the_domains_that_its_clouds_yaml_names(skerry, tmp_path):
    admin = User(auth := User.auth_of(skerry.state, "skerry-admin"))
    domain = admin.post("/identity/v3/domains", domain={"name": "branch"})["id"]
    admin.post("/identity/v3/users", user={"name": "ada", "password": "ada", "domain_id": domain})
    admin.grant("ada", "member", admin.project_id)
    own = {"username": "ada", "password": "ada", "user_domain_id": domain}
    own |= {key: auth[key] for key in ("auth_url", "project_name", "project_domain_name")}
    (tmp_path / "clouds.yaml").write_text(json.dumps({"clouds": {"branch": {"auth": own}}}))
    assert sign_in.client(tmp_path, "branch").project_id == admin.project_id


@pytest.mark.slow
def test_the_openstack_client_takes_a_server_through_its_life(skerry, user):
    openstack = OpenStack(skerry)
    make_image(user, name="os")
    openstack("keypair create mine")
    openstack(
        "server create web --flavor m1.nano --image os --boot-from-volume 1 --network public "
        "--key-name mine --security-group default --property a=b"
    )
    (listed,) = user.get("/compute/v2.1/servers")
    user.wait(server := f"/compute/v2.1/servers/{listed['id']}", "ACTIVE")
    for words, status in (
        ("server resize --flavor m1.micro web", "VERIFY_RESIZE"),
        ("server resize confirm web", "ACTIVE"),
        ("server rescue web", "RESCUE"),
        ("server unrescue web", "ACTIVE"),
        ("server shelve web", "SHELVED_OFFLOADED"),
        ("server unshelve web", "ACTIVE"),
        ("server image create web", "ACTIVE"),
        ("server stop web", "SHUTOFF"),
    ):
        openstack(words)
        user.wait(server, status)
    shown = openstack.json("server show web")
    assert (shown["key_name"], shown["properties"]) == ("mine", {"a": "b"})
    assert (
        openstack.json("server event list web --long")[0]["Message"]
        == "The guest shut down cleanly."
    )
