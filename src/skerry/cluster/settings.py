"""The settings of a cluster."""

from typing import Annotated

from msgspec import Meta

from skerry.core.fields import Section

_BEATS_PER_TIMEOUT = 10


class ClusterSettings(Section, frozen=True):
    node_timeout: Annotated[float, Meta(ge=1, le=3600)] = 30
    """Seconds of silence after which a node is down and loses its leases. It beats ten times as
    often."""
    vxlan_port: Annotated[int, Meta(ge=1, le=65535)] = 4789
    """The UDP port on which tenant networks cross between nodes."""

    @property
    def beat_seconds(self) -> float:
        return self.node_timeout / _BEATS_PER_TIMEOUT
