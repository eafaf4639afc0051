"""TLS, the addresses that `skerry up` will listen on, and secrets on disk."""

import httpx
import pytest
import yaml

from skerry.cli.client import Client
from skerry.cli.demo.process import SkerryProcess
from skerry.core.errors import SkerryError
from skerry.host import namespaces, programs
from skerry.node.credentials import MEMBER_CLOUD
from tests.identity.factories import V3
from tests.image.factories import IMAGES, make_image
from tests.network.hosts import private_machine
from tests.support.openstack import OpenStack


def certify(directory, name="server", *, key=("ecparam", "-genkey", "-name", "prime256v1")):
    """Return the flags for a new self-signed certificate."""
    certificate, key_file = directory / f"{name}.crt", directory / f"{name}.key"
    programs.run("openssl", key[0], "-out", key_file, *key[1:])
    names = ["-subj", "/CN=skerry", "-addext", "subjectAltName=IP:127.0.0.1,IP:10.9.0.1"]
    programs.run("openssl", "req", "-x509", "-key", key_file, "-out", certificate, *names)
    return ["--tls-cert", str(certificate), "--tls-key", str(key_file)]


def test_the_real_client_works_over_tls_with_the_clouds_yaml_as_written(start_skerry, tmp_path):
    skerry = start_skerry("--simulate", *certify(tmp_path))
    assert OpenStack(skerry).json("network show public")["name"] == "public"
    user = skerry.client(MEMBER_CLOUD)
    catalog = user.get(f"{V3}/auth/catalog")["catalog"]
    assert {e["url"].partition(":")[0] for each in catalog for e in each["endpoints"]} == {"https"}
    with pytest.raises(httpx.TransportError):
        httpx.get(user.http.base_url.copy_with(scheme="http"), trust_env=False)


@pytest.mark.parametrize("key", [("genrsa", "-traditional"), ("genpkey", "-algorithm", "ed25519")])
def test_other_kinds_of_key_serve_too(start_skerry, tmp_path, key):
    assert start_skerry("--simulate", *certify(tmp_path, key=key)).client(MEMBER_CLOUD).project_id


def test_a_wrong_certificate_is_explained(state_dir, tmp_path):
    def complaint(*flags):
        with pytest.raises(SkerryError) as refusal:
            SkerryProcess(state_dir, ["--simulate", *flags]).start()
        return str(refusal.value)

    first, second = certify(tmp_path), certify(tmp_path, "other")
    assert "needs both" in complaint(*first[:2])
    assert "do not belong together" in complaint(*first[:2], *second[2:])
    assert "absent.key: No such file" in complaint(*first[:3], str(tmp_path / "absent.key"))
    locked = ["-in", first[3], "-aes128", "-passout", "pass:secret", "-out", second[3]]
    programs.run("openssl", "pkey", *locked)
    assert "has a passphrase" in complaint(*first[:2], *second[2:])


@pytest.mark.root
def test_listening_beyond_loopback_needs_tls_or_a_flag(state_dir, tmp_path):
    with private_machine():
        namespaces.configure(None, "address add 10.9.0.1/32 dev lo")
        arguments = ["--simulate", "--listen", "10.9.0.1:5000"]
        with pytest.raises(SkerryError, match="--allow-plain-http"):
            SkerryProcess(state_dir, arguments).start()
        for flags, scheme in ((certify(tmp_path), "https"), (["--allow-plain-http"], "http")):
            skerry = SkerryProcess(state_dir, [*arguments, *flags])
            try:
                skerry.start()
                assert skerry.client(MEMBER_CLOUD).http.base_url == f"{scheme}://10.9.0.1:5000"
            finally:
                skerry.stop()


def test_behind_a_proxy_every_link_names_the_public_url(start_skerry):
    skerry = start_skerry("--simulate", "--public-url", "https://cloud.example/lab/")
    auth = yaml.safe_load(skerry.state.clouds_yaml.read_text())["clouds"][MEMBER_CLOUD]["auth"]
    assert auth["auth_url"] == "https://cloud.example/lab/identity/v3"
    direct = skerry.log.read_text().partition("is up at ")[2].partition(",")[0]
    user = Client(auth | {"auth_url": f"{direct}{V3}"})
    catalog = user.get(f"{V3}/auth/catalog")["catalog"]
    urls = [endpoint["url"] for each in catalog for endpoint in each["endpoints"]]
    urls.append(user.get("/network")[0]["links"][0]["href"])
    urls.append(user.request("POST", IMAGES, json={}).headers["Location"])
    assert all(url.startswith("https://cloud.example/lab/") for url in urls)


def test_only_the_owner_reads_what_is_stored_and_no_secret_is_logged(state_dir, start_skerry):
    state_dir.mkdir(mode=0o755)
    skerry = start_skerry("--simulate", "--set", "log_level=debug")
    user, auth = skerry.client(MEMBER_CLOUD), Client.auth_of(skerry.state, MEMBER_CLOUD)
    make_image(user)
    user.http.get("/image/v2/images/x%0A2030-01-01 ERROR forged")
    kept = [path for path in state_dir.rglob("*") if path.is_file() and path.name != "lock"]
    assert {"clouds.yaml", "skerry.db", "skerry.db-wal", "settings.json"} <= {p.name for p in kept}
    assert [path for path in kept if path.stat().st_size and path.stat().st_mode & 0o077] == []
    for path in (skerry.log, *state_dir.glob("skerry.db*")):
        for secret in (auth["password"], user.http.headers["X-Auth-Token"]):
            assert secret.encode() not in path.read_bytes()
    assert "\n2030" not in skerry.log.read_text()
