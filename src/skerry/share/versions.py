from skerry.http.versions import Microversions

VERSIONS = Microversions("shared-file-system", "2.0", "2.67", "X-OpenStack-Manila-API-Version")
