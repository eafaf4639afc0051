"""Nova's microversions: the number, the name and the change of each."""

from skerry.http.microversions import Microversions

VERSIONS = Microversions("compute", "X-OpenStack-Nova-API-Version")
add = VERSIONS.add

# fmt: off
BASE = add("2.1", "The base API: the calls of version 2.0 with its extensions, and the first version that a request can ask for.")
