"""Back ends. Each is a configured driver on a node, with any reasons why it cannot run."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Generic, TypeVar

from skerry.core.errors import Invalid, Unavailable

D = TypeVar("D", covariant=True)
B = TypeVar("B", bound="Backend[object]", covariant=True)
F = TypeVar("F", bound=Callable[..., object])

DEFAULT_NODE = "skerry"
# This replaces the node's name in the name of a back end that several nodes reach.
ANY_NODE = "cluster"


@dataclass(frozen=True)
class Blocker:
    """Why a back end cannot run, and what an operator can do about it."""

    problem: str
    remedy: str


@dataclass(frozen=True)
class Backend(Generic[D]):
    kind: str  # "volume back end", "compute host".
    name: str
    driver: D
    blockers: Sequence[Blocker]
    _: KW_ONLY
    node: str = DEFAULT_NODE
    reached_from: frozenset[str] = frozenset()  # The nodes that list it, if it is shared.
    is_gone: bool = False  # Its node was removed from the cluster.

    @property
    def is_shared(self) -> bool:
        return self.name.startswith(f"{ANY_NODE}@")

    def is_local_to(self, node: str) -> bool:
        return node == self.node or node in self.reached_from

    @property
    def measured_blockers(self) -> Sequence[Blocker]:
        """The problems that the latest statistics showed. They keep new resources away."""
        return ()

    @property
    def outage(self) -> str | None:
        """A sentence that says why the back end cannot run and how to fix that, or None."""
        if not (blockers := self.blockers or self.measured_blockers):
            return None
        reasons = "; ".join(f"{blocker.problem} ({blocker.remedy})" for blocker in blockers)
        return f"The {self.kind} {self.name} cannot run: {reasons}."

    def usable(self) -> D:
        if self.blockers:
            raise Unavailable(self.outage)
        return self.driver


class Registry(Mapping[str, B]):
    """The back ends of one kind on all nodes, by name.

    A back end whose node was removed can still be looked up, but is left out when iterating.
    """

    def __init__(self, node: str, configured: Iterable[B]) -> None:
        self.node = node
        self.configured = {each.name: each for each in configured}
        self.known: Mapping[str, B] = self.configured  # A cluster replaces it at each heartbeat.
        self.on_miss: Callable[[], object] = lambda: None

    def __getitem__(self, name: str) -> B:
        if name not in self.known:  # Its node may have only just joined.
            self.on_miss()
        return self.known[name]

    def __contains__(self, name: object) -> bool:
        return name in list(self)

    def __iter__(self) -> Iterator[str]:
        return (name for name, backend in self.known.items() if not backend.is_gone)

    def __len__(self) -> int:
        return sum(1 for _ in self)

    @property
    def own(self) -> list[B]:
        return [each for each in self.known.values() if each.node == self.node]

    @property
    def working(self) -> list[B]:
        """The back ends of this node that have all that they need to run."""
        return [each for each in self.own if not each.blockers]

    @property
    def gone(self) -> list[str]:
        return [name for name, backend in self.known.items() if backend.is_gone]

    def is_own(self, name: str) -> bool:
        return self[name].node == self.node


def qualified(node: str, name: str) -> str:
    """Return the cluster-wide name of a back end or host. The default node's name is left out."""
    return name if node == DEFAULT_NODE else f"{node}@{name}"


def when_gone(result: object) -> Callable[[F], F]:
    """Declare what a driver call returns once its node has been removed.

    The call is then not made, so that resources on that node can still be deleted.
    """

    def mark(method: F) -> F:
        method.__dict__["when_gone"] = result
        return method

    return mark


def require_configured(kind: str, in_use: Iterable[str], configured: Iterable[str]) -> None:
    if lost := sorted(set(in_use) - set(configured)):
        raise Invalid(
            f"The {kind} {', '.join(lost)} holds resources but is not configured. "
            "Start with the profile and the configuration that had it."
        )
