"""Fetching a URL for an import, from the hosts that the administrator allows and no others.

httpx is slow to import, so this module is imported only where it is used.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase

import httpx

from skerry.core.errors import DriverError, Invalid

_PORTS = {"http": 80, "https": 443}
_TIMEOUT_SECONDS = 60  # For each part of a reply.


def require_allowed(hosts: Sequence[str], uri: str | httpx.URL) -> None:
    """A host that names no port allows the usual one of the URL's scheme."""
    try:
        url = httpx.URL(uri)
    except httpx.InvalidURL as error:
        raise Invalid(f"The URI is not valid: {error}") from None
    if url.scheme not in _PORTS or not url.raw_host or url.userinfo:
        raise Invalid("The URI must be http or https, and have a host and no user name.")
    usual = _PORTS[url.scheme]
    for allowed in (httpx.URL(f"{url.scheme}://{each}") for each in hosts):
        is_named = fnmatchcase(url.raw_host, allowed.raw_host)
        if is_named and (url.port or usual) == (allowed.port or usual):
            return
    raise Invalid(f"{url.netloc.decode()} is not among the hosts in image.download_hosts.")


@contextmanager
def opened(hosts: Sequence[str], uri: str) -> Iterator[httpx.Response]:
    """Yield the reply to read from. Each redirect must lead to an allowed host too."""
    client = httpx.Client(
        headers={"Accept-Encoding": "identity"},
        timeout=_TIMEOUT_SECONDS,
        follow_redirects=True,
        event_hooks={"request": [lambda request: require_allowed(hosts, request.url)]},
    )
    try:
        with client, client.stream("GET", uri) as reply:
            if reply.status_code != 200:
                status = f"{reply.status_code} {reply.reason_phrase}"
                raise DriverError(f"{reply.url.host} answered {status}.")
            if reply.headers.get("Content-Encoding", "identity") != "identity":
                raise DriverError(f"{reply.url.host} sent the file compressed.")
            yield reply
    except httpx.HTTPError as error:
        raise DriverError(f"The download failed: {error or type(error).__name__}") from None
