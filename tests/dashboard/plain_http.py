"""The dashboard without a browser, for a cloud in the test's own process."""

import html
import re

from skerry.dashboard.sessions import csrf_token


class Visitor:
    """A signed-in user, whose `api` is their client."""

    def __init__(self, user):
        self.api, self._token = user, user.http.headers["X-Auth-Token"]
        self._headers = {"Cookie": f"skerry_session{user.http.base_url.port}={self._token}"}

    def get(self, path, **query):
        return self.api.http.get(f"/dashboard{path}", params=query or None, headers=self._headers)

    def post(self, path, entries):
        entries = {"csrf": csrf_token(self._token), **entries}
        return self.api.http.post(f"/dashboard{path}", data=entries, headers=self._headers)


def options(page, name):
    """Return a select's options: the tag of each, by its value."""
    (select,) = re.findall(rf'<select [^>]*name="{name}".*?</select>', page.text, re.DOTALL)
    found = re.findall(r'(<option value="([^"]*)"[^>]*>)', select)
    return {html.unescape(value): tag for tag, value in found}


def chosen(page, name):
    """Return what a browser would send for a select."""
    offered = options(page, name)
    selected = [value for value, tag in offered.items() if " selected" in tag]
    return (selected or list(offered))[0]


def fact(page, name):
    return re.search(rf"<dt>{name}</dt><dd>(.*?)</dd>", page.text, re.DOTALL)[1]
