"""Making, changing and listing images."""

IMAGES = "/image/v2/images"
BLANK = bytes(2**20)


def upload(user, image, data, to="file"):
    headers = {"Content-Type": "application/octet-stream"}
    return user.http.put(f"{image}/{to}", content=data, headers=headers)


def patch(user, image, *edits):
    headers = {"Content-Type": "application/openstack-images-v2.1-json-patch"}
    return user.http.patch(image, json=edits, headers=headers)


def queue_image(user, **fields):
    made = user.post(IMAGES, **{"disk_format": "raw", "container_format": "bare"} | fields)
    return f"{IMAGES}/{made['id']}"


def request_import(user, image, uri=None):
    method = {"name": "web-download", "uri": uri} if uri else {"name": "glance-direct"}
    return user.send("POST", f"{image}/import", method=method)


def make_image(user, data=BLANK, **fields):
    """Return the path of an active image."""
    kind = "qcow2" if data.startswith(b"QFI\xfb") else "raw"
    reply = upload(user, path := queue_image(user, **{"disk_format": kind} | fields), data)
    assert reply.status_code == 204, reply.text
    return path


def listed_names(user, query=""):
    return [image["name"] for image in user.get(f"{IMAGES}?sort=name:asc&{query}")["images"]]
