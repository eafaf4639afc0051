"""No list answers as if a filter that it does not understand had not been sent."""

import pytest

from skerry.http.microversions import Version
from tests.support import routes
from tests.support.routes import PACKAGES, targets

_NOVA_REFUSES = Version(2, 75)  # Before this version, Nova ignores an unknown parameter.


@pytest.mark.slow
def test_an_unknown_filter_is_refused_or_matches_nothing(cloud):
    furnished, faults, tried = routes.furnish(cloud, cloud.demo, "name"), [], 0
    for target in (each for package in PACKAGES for each in targets(package)):
        route = target.route
        if route.method != "GET" or not route.base or route.path.endswith("}"):
            continue
        if target.package == "compute" and route.until and route.until <= _NOVA_REFUSES:
            continue
        query = (target.query(furnished) or {}) | {"all_tenants": "1"}
        plain, filtered = (
            target.send(cloud.admin, target.path_values(furnished), query=query | more)
            for more in ({}, {"zq_unknown": "x"})
        )
        tried += plain.is_success
        is_json = "json" in filtered.headers.get("Content-Type", "") and filtered.content
        if (
            filtered.is_success
            and is_json
            and any(x for x in filtered.json().values() if type(x) is list)
        ):
            faults.append(str(target))
    assert (faults, tried > 100) == ([], True)


def test_the_refusal_names_the_filter(cloud):
    assert "'colour'" in cloud.demo.refused(400, "GET", "/network/v2.0/ports?colour=red")
    assert "'host'" in cloud.demo.refused(400, "GET", "/volume/v3/volumes?host=a")
    assert cloud.demo.get("/volume/v3/volumes?colour=") == []


def test_a_filter_is_understood_also_if_another_has_left_no_row(cloud):
    assert cloud.admin.get("/share/v2/scheduler-stats/pools?host=none&backend=a&pool=b") == []
