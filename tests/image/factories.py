"""Making, changing and listing images."""

IMAGES = "/image/v2/images"
BLANK = bytes(2**20)


def upload(user, image, data):
    headers = {"Content-Type": "application/octet-stream"}
    return user.http.put(f"{image}/file", content=data, headers=headers)


def patch(user, image, *edits):
    headers = {"Content-Type": "application/openstack-images-v2.1-json-patch"}
    return user.http.patch(image, json=edits, headers=headers)


def make_image(user, data=BLANK, **fields):
    """Return the path of an active image."""
    kind = "qcow2" if data.startswith(b"QFI\xfb") else "raw"
    made = user.post(IMAGES, **{"disk_format": kind, "container_format": "bare"} | fields)
    reply = upload(user, path := f"{IMAGES}/{made['id']}", data)
    assert reply.status_code == 204, reply.text
    return path


def listed_names(user, query=""):
    return [image["name"] for image in user.get(f"{IMAGES}?sort=name:asc&{query}")["images"]]
