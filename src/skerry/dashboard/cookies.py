"""The dashboard's cookies."""

import re
from urllib.parse import quote, unquote

from falcon.asgi import Request, Response

_PLAIN = re.compile(r"[\w.-]+", re.ASCII)


class Cookies:
    """Browsers share cookies between the ports of a host, so the names hold the port."""

    def __init__(self, request: Request, response: Response, path: str, *, is_secure: bool) -> None:
        self._request, self._response, self._path = request, response, path
        self._is_secure = is_secure or request.scheme == "https"
        self._suffix = re.sub(r"\D", "", request.netloc.rpartition("]")[2].partition(":")[2])

    def get(self, name: str) -> str:
        value = unquote(self._request.cookies.get(self._key(name), ""))
        return value if name == "notice" or _PLAIN.fullmatch(value) else ""

    def set(self, name: str, value: str) -> str:
        self._response.set_cookie(
            self._key(name),
            quote(value),
            max_age=None if value else -1,
            path=self._path,
            secure=self._is_secure,
            http_only=True,
            same_site="Lax",
        )
        return value

    def take(self, name: str) -> str:
        """Read a cookie once. A page that only refreshes itself leaves it for the next."""
        if self._request.get_header("X-Refresh") or not (value := self.get(name)):
            return ""
        self.set(name, "")
        return value

    def _key(self, name: str) -> str:
        return f"skerry_{name}" + ("" if name == "theme" else self._suffix)
