"""Nova's microversions: the number, the name and the change of each."""

from skerry.http.microversions import Microversions

VERSIONS = Microversions("compute", "X-OpenStack-Nova-API-Version")
add = VERSIONS.add

# fmt: off
V2_1 = add("2.1", "")
