"""Creating and importing key pairs."""

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from tests.compute.factories import at
from tests.compute.helpers import COMPUTE

KEY_PAIRS = "/compute/v2.1/os-keypairs"


@pytest.mark.settings("compute.quota.key_pairs=2")
def test_a_key_pair_is_made_or_imported_and_belongs_to_its_user(cloud):
    made = cloud.demo.post(KEY_PAIRS, keypair={"name": "made"})
    private = serialization.load_pem_private_key(made["private_key"].encode(), None)
    assert private.public_key() == serialization.load_ssh_public_key(made["public_key"].encode())
    assert "private_key" not in cloud.demo.get(f"{KEY_PAIRS}/made")
    imported = {"name": "imported", "public_key": made["public_key"] + "\n"}
    assert cloud.demo.post(KEY_PAIRS, keypair=imported)["fingerprint"] == made["fingerprint"]
    for status, body in (
        (409, imported),
        (403, imported | {"name": "third"}),
        (400, {"name": "a/b"}),
        *(
            (400, {"name": "x", "public_key": key})
            for key in ("", "ssh-rsa AAAA", made["private_key"])
        ),
    ):
        cloud.demo.refused(status, "POST", KEY_PAIRS, keypair=body)
    colleague = cloud.new_user("member", cloud.demo.project_id)
    colleague.refused(404, "GET", f"{KEY_PAIRS}/made")


def test_a_certificate_is_generated_or_imported(cloud):
    user, path = at(cloud.demo, "2.2"), f"{COMPUTE}/os-keypairs"
    reply = user.send("POST", path, keypair={"name": "made", "type": "x509"})
    made = reply.json()["keypair"]
    certificate = x509.load_pem_x509_certificate(made["public_key"].encode())
    private = load_pem_private_key(made["private_key"].encode(), None)
    assert (reply.status_code, private.public_key()) == (201, certificate.public_key())
    copy = {"name": "copy", "public_key": made["public_key"]}
    user.refused(400, "POST", path, keypair=copy)
    assert user.post(path, keypair=copy | {"type": "x509"})["fingerprint"] == made["fingerprint"]
    assert user.send("DELETE", f"{path}/made").status_code == 204
    assert "public_key" in user.refused(400, "POST", path, "2.92", keypair={"name": "made"})


def test_an_administrator_manages_and_pages_another_users_keys(cloud):
    admin, path = at(cloud.admin, "2.35"), f"{COMPUTE}/os-keypairs"
    own = cloud.demo.post(path, keypair={"name": "b@example.org"})
    whose = {"user_id": own["user_id"]}
    admin.post(path, keypair={"name": "a", "public_key": own["public_key"]} | whose)
    first = admin.get(path, limit=1, **whose)
    pages = first["keypairs"], admin.get(first["keypairs_links"][0]["href"])
    assert [pair["keypair"]["name"] for (pair,) in pages] == ["a", "b@example.org"]
    assert admin.get(path) == []
    theirs = f"{path}/a?user_id={own['user_id']}"
    for method in ("GET", "DELETE"):
        cloud.stranger.refused(403, method, theirs, "2.10")
    admin.request("DELETE", theirs)
    assert len(cloud.demo.get(path)) == 1
