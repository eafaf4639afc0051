"""The commands that only read, and the log."""

import json
import logging
import sys

import pytest

from skerry.core import logs
from skerry.core.errors import DriverError
from skerry.host import programs
from skerry.node.credentials import MEMBER_CLOUD
from tests.support.clients import User
from tests.volume import factories as volumes


@pytest.mark.slow
def test_status_and_explain(skerry):
    user = skerry.client(MEMBER_CLOUD)
    volume = volumes.make_volume(user, size=7, name="\x1b[2Jdata", availability_zone="az1")
    volume_id = volume.rpartition("/")[2]
    rows = [line.split() for line in skerry.run("status").splitlines()]
    assert ["volume", "alpha#pool1", "az1", "up", "10000", "0", "7", "0", "199993", "GiB"] in rows
    assert json.loads(skerry.run("status", "--json"))["nodes"][0]["name"] == "skerry"
    told = skerry.run("explain", volume_id)
    assert "(\\x1b[2Jdata) is available" in told
    assert "beta#pool1: needs zone az1, is in az2" in told
    assert "Skerry chose alpha#pool1 in zone az1: it was the only pool that fit." in told
    assert "provision" in told
    as_tenant = json.loads(skerry.run("explain", volume_id, "--json", "--os-cloud", MEMBER_CLOUD))
    assert as_tenant["attempts"][0]["chosen"] in ("pool 1", "pool 2")
    hints = f'scheduler_hints={{"different_host": "{volume_id}"}}'
    assert "for 5 GiB: beta#pool1" in skerry.run("explain", "--dry-run", "volume", "size=5", hints)
    with pytest.raises(DriverError, match="Quota exceeded"):
        skerry.run("explain", "--dry-run", "volume", "size=5000")
    with pytest.raises(DriverError, match="There is no volume, share, replica or server"):
        skerry.run("explain", "nothing")


def test_doctor_in_json(state_dir):
    command = [sys.executable, "-m", "skerry", "doctor", "--json", "--state-dir", state_dir]
    found = json.loads(programs.run(*command, accept=(0, 1)))
    assert ("compute host", "host1") in [(each["kind"], each["name"]) for each in found["backends"]]


@pytest.mark.settings("log_format=json", "log_level=debug", "metrics_token=a-long-scrape-token")
def test_the_log_can_be_json_and_holds_no_secret(skerry):
    user = User(auth := User.auth_of(skerry.state, MEMBER_CLOUD))
    secrets = [token := user.http.headers["X-Auth-Token"], "a-long-scrape-token"]
    for secret in secrets:
        user.http.get(f"/volume/v3/volumes/{secret}", params={"token": token})
    request_id = user.send("POST", volumes.VOLUMES, volume={"size": 1}).headers[
        "x-openstack-request-id"
    ]
    text = skerry.log.read_text()
    lines = [json.loads(line) for line in text.splitlines() if line.startswith("{")]
    own = [each["message"] for each in lines if each["request_id"] == request_id]
    assert "POST '/volume/v3/volumes' 202" in own
    assert text.count("/volumes/***") == 2
    assert [secret for secret in (*secrets, auth["password"]) if secret in text] == []


@pytest.mark.parametrize("style", ["text", "json"])
@pytest.mark.parametrize(
    "quoted",
    [
        "postgresql://skerry:hunter2@127.0.0.1/cloud",
        "host=here password=hunter2 dbname=cloud",
        '{"password": "two words hunter2"}',
        "{'adminPass': 'hunter2'}",
        "X-Auth-Token: hunter2",
        "Authorization: Bearer hunter2 \udc80",
    ],
)
def test_a_secret_that_an_error_quotes_is_masked(style, quoted):
    failure = (ValueError, ValueError(quoted), None)
    record = logging.LogRecord("skerry", logging.ERROR, "", 0, "At %s", (quoted,), failure)
    line = logs.Formatter(style).format(record)
    assert "hunter2" not in line
    assert line.count("***") == 2
