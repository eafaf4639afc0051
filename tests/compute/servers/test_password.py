"""Changing the administrator's password through the guest agent."""

import base64
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from cryptography.hazmat.primitives.asymmetric.padding import PKCS1v15
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from skerry.cli.client import until
from skerry.compute.drivers.simulated import SimulatedHypervisor
from tests.compute.factories import actions, console, make_server, take
from tests.compute.helpers import new_image


def test_a_password_changes_through_the_agent_and_is_kept_for_the_keys_owner(cloud):
    user, body = cloud.demo, {"adminPass": "sesame"}
    refusal = user.refused(409, "POST", f"{make_server(user)}/action", changePassword=body)
    assert "hw_qemu_guest_agent" in refusal

    key = user.post("/compute/v2.1/os-keypairs", keypair={"name": "mine"})["private_key"]
    windows = new_image(cloud, hw_qemu_guest_agent="yes", os_type="windows")
    user.act(server := make_server(user, imageRef=windows, key_name="mine"), "changePassword", body)
    assert "The password of Administrator has changed" in console(user, server)
    stored = base64.b64decode(user.get(f"{server}/os-server-password"))
    assert load_pem_private_key(key.encode(), None).decrypt(stored, PKCS1v15()) == b"sesame"

    cloud.fault("compute.set_password")
    user.refused(409, "POST", f"{server}/action", changePassword=body)
    take(user, server, "os-stop")
    user.refused(409, "POST", f"{server}/action", changePassword=body)
    names = [action["action"] for action in actions(user, server)]
    assert names == ["stop", "changePassword", "create"]


@pytest.mark.settings("work.threads_per_project=4")
def test_agents_that_do_not_answer_hold_up_no_other_request(cloud, monkeypatch):
    user, answered, waiting = cloud.demo, threading.Event(), []
    server = make_server(user, imageRef=new_image(cloud, hw_qemu_guest_agent="yes"))
    monkeypatch.setattr(
        SimulatedHypervisor, "set_password", lambda *_: waiting.append(1) or answered.wait(60)
    )
    request = partial(user.send, "POST", f"{server}/action", changePassword={"adminPass": "x"})
    with ThreadPoolExecutor(6) as threads:
        replies = [threads.submit(request) for _ in range(6)]
        until(lambda: len(waiting) == 4, "four requests to wait")
        make_server(cloud.stranger)
        assert len(waiting) == 4  # The others have no thread yet.
        assert not any(reply.done() for reply in replies)
        answered.set()
    assert [reply.result().status_code for reply in replies] == [202] * 6
