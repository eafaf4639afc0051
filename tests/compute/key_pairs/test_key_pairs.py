"""Creating and importing key pairs."""

import pytest
from cryptography.hazmat.primitives import serialization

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
