"""Importing what was staged, and importing from a web server."""

import hashlib

import pytest

from skerry.core.errors import Invalid
from skerry.image.images.web_download import require_allowed
from tests.image import web_server
from tests.image.factories import BLANK, queue_image, request_import, upload


def test_staged_data_outlasts_a_restart_and_is_used_only_once_it_is_imported(cloud):
    user, image = cloud.demo, queue_image(cloud.demo)
    assert request_import(user, image).status_code == 409
    assert upload(user, image, BLANK, "stage").status_code == 204
    cloud.restart()
    assert (user.get(image)["status"], user.http.get(f"{image}/file").status_code) == (
        "uploading",
        204,
    )
    assert request_import(user, image).status_code == 202
    assert user.http.get(f"{image}/file").content == BLANK
    assert [task["status"] for task in user.get(f"{image}/tasks")] == ["success"]


def test_no_host_is_allowed_by_default(cloud):
    assert cloud.demo.get("/image/v2/info/import")["value"] == ["glance-direct"]
    reply = request_import(cloud.demo, queue_image(cloud.demo), "http://127.0.0.1:9/disk")
    assert (reply.status_code, "image.download_hosts" in reply.text) == (400, True)


def test_a_failed_download_says_why_and_can_be_tried_again(cloud):
    url, user, image = web_server.allowed_for(cloud), cloud.demo, queue_image(cloud.demo)
    other_name = url.replace("127.0.0.1", "localhost")
    causes = {"missing": "404", "short": "complete message", f"to/{other_name}/a": "download_hosts"}
    for path, cause in causes.items():
        assert request_import(user, image, f"{url}/{path}").status_code == 202
        assert user.wait(image, "queued")["os_glance_failed_import"]
        (task,) = user.get(f"{image}/tasks")
        assert (task["status"], cause in task["message"]) == ("failure", True), task
    assert not any("localhost" in host for host, _ in web_server.started().asked)

    request_import(user, image, f"{url}/to/{url}/disk")
    assert (
        user.wait(image, "active")["os_hash_value"] == hashlib.sha512(web_server.DATA).hexdigest()
    )
    request_import(user, mislabelled := queue_image(user, disk_format="qcow2"), f"{url}/disk")
    user.wait(mislabelled, "queued")
    assert "its data is raw" in user.get(f"{mislabelled}/tasks")[0]["message"]


@pytest.mark.parametrize(
    ("uri", "is_allowed"),
    [
        ("https://cloud.example.org/a", True),
        ("HTTP://Cloud.Example.ORG:80/a", True),
        ("http://mirror:8080/a", True),
        ("http://[fd00::1]/a", True),
        ("http://mirror/a", False),
        ("https://cloud.example.org:8443/a", False),
        ("https://example.org.other.test/a", False),
        ("https://cloud.example.org@other.test/a", False),
        ("https://other.test/.example.org", False),
        ("http://f/a", False),
        ("file:///etc/passwd", False),
        ("http://[", False),
    ],
)
def test_only_the_named_hosts_and_ports_are_allowed(uri, is_allowed):
    hosts = ["*.example.org", "mirror:8080", "[fd00::1]"]
    if is_allowed:
        require_allowed(hosts, uri)
    else:
        with pytest.raises(Invalid):
            require_allowed(hosts, uri)
