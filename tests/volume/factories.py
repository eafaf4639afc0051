VOLUMES = "/volume/v3/volumes"


def request_volume(user, **fields):
    """Return the path of a volume that has been accepted."""
    return f"{VOLUMES}/{user.post(VOLUMES, volume={'size': 1} | fields)['id']}"


def make_volume(user, **fields):
    user.wait(path := request_volume(user, **fields), "available")
    return path
