"""Routes, body fields, parameters and view fields follow a table of microversions in one way."""

import re
from pathlib import Path
from typing import Annotated, Literal

import pytest
from msgspec import Struct

import skerry
from skerry.core.errors import Invalid
from skerry.http import bodies
from skerry.http.call import Query
from skerry.http.microversions import Microversions, versioned

TABLE = Microversions("example")
FIRST, COLOUR, NO_LABEL = (TABLE.add(f"1.{minor}", "A change.") for minor in range(3))


class Part(Struct):
    colour: Annotated[Literal["red"] | None, versioned(since=COLOUR)] = None
    shade: Annotated[int, versioned(since=COLOUR, ignored=True)] = 0
    label: Annotated[str | None, versioned(until=NO_LABEL)] = None


class Whole(Struct):
    parts: list[Part]


def read(version, **part):
    return bodies.convert({"parts": [part]}, Whole, version=version).parts[0]


def test_a_table_has_no_hole():
    with pytest.raises(ValueError, match=r"1\.4 of example does not follow 1\.2"):
        TABLE.add("1.4", "One too far.")


def test_a_field_takes_effect_only_within_its_range():
    assert read(COLOUR, colour="red", shade=" 2", label="a") == Part("red", 2, "a")
    assert read(FIRST, colour=None, shade="not even a number") == Part()
    with pytest.raises(Invalid, match=r"'colour' needs API version 1\.1"):
        read(FIRST, colour="red")
    with pytest.raises(Invalid, match=r"'label' was removed in API version 1\.2"):
        read(NO_LABEL, label="a")
    with pytest.raises(Invalid, match="'blue' is none of red"):
        read(COLOUR, colour="blue")


def test_a_parameter_takes_effect_only_within_its_range():
    early, late = (Query({"colour": ["red"]}, version) for version in (FIRST, COLOUR))
    assert late.text("colour", since=COLOUR) == "red"
    assert early.text("colour", since=COLOUR, ignored=True) is None
    with pytest.raises(Invalid, match=r"'colour' needs API version 1\.1"):
        early.text("colour", since=COLOUR)


@pytest.mark.parametrize(("service", "major"), [("share", 2), ("volume", 3)])
def test_only_the_table_spells_a_microversion(service, major):
    files = Path(skerry.__file__).with_name(service).rglob("*.py")
    found = [file.name for file in files if re.search(rf'"{major}\.\d+"', file.read_text())]
    assert found == ["microversions.py"]


@pytest.mark.parametrize("name", ["volume", "volumev3", "block-storage", "VOLUME"])
def test_a_version_is_served_under_each_name_of_its_service(cloud, name):
    def send(header):
        return cloud.demo.http.get("/volume/v3/volumes", headers={"OpenStack-API-Version": header})

    assert send(f"compute 2.1, {name}  3.42").headers["OpenStack-API-Version"] == "volume 3.42"
    assert (send(name).status_code, send(f"{name} 3.999").status_code) == (400, 406)
