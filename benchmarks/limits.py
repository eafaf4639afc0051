"""What holds each measure back, as profiles and traces show it. A missed floor prints this."""

CREATE = "A create waits for two commits, and passes between four threads."
CREATES = (
    "Skerry's Python runs on one core at a time. That core admits each create, keeps its "
    "workflow's records in DBOS, and answers the clients' polls. A third of the CPU time is the "
    "kernel's, for commits and for changes of thread."
)
GETS = "One core's Python handles every request, and looks up its token and its row."
LIST = (
    "The time is spread over SQLite's building of each row's JSON, its decoding, and the view. The "
    "first lists after a pause take up to twice as long as later ones."
)
START = "Most of a start is the import of Skerry, SQLAlchemy and DBOS."
FIRST_START = f"{START} The first also makes the tables, and hashes two passwords."
MEMORY = "Most of it is the imported code."

NODES = "Each create makes many round trips to the database, and nodes commit one at a time."
PLACEMENT = "The scheduler filters and weighs every pool."

_OUTSIDE = "It asks a driver, on a thread, and then runs its handler again."
_ROUTES = {
    "/explain/{resource_id}": "It reports events and placements, and asks DBOS for the steps.",
    "/os-hypervisors/{hypervisor}": _OUTSIDE,
    "/capabilities/{host}": _OUTSIDE,
    "/os-simple-tenant-usage/{project_id}": "It lists servers, by a query that is built each time.",
    "/nodes/{node}": "It reports the room in every pool and on every host.",
    "/servers/{server_id}": "It also reads the server's ports, addresses and volumes.",
    "/servers/detail": "A server's row and its view are about twice the size of a volume's.",
}

GUEST_START = "Skerry admits the request, commits three times, and starts QEMU in a sandbox."
GUEST_STOP = "Skerry commits before and after the guest halts, and saves its console."
PLUG = (
    "It loads the security groups and restarts DHCP, and a network's first guest also gets DNS and "
    "metadata, in a namespace of their own. Each of those runs a program, one after the other."
)
UNPLUG = (
    "It reloads the security groups and restarts DHCP, or removes DNS and metadata "
    "after a network's last guest. The kernel pauses for each link that is deleted."
)
GUEST_DISK = (
    "One side's turns differ by more than the floor allows. Skerry's throttle filter in QEMU and "
    "its XFS image, each added by hand, cost less than that."
)
NEW_SERVER = (
    "A new server gets an address, a sandbox, a D-Bus, and two Python processes for sizes, one of "
    "which must be running before Ganesha starts."
)
FIRST_READ = (
    "It takes two requests. Each commits the ledger, which grows with the server's shares, and "
    "Ganesha's file. The rule is checked by connecting as the client."
)
RULE = (
    "Skerry commits the ledger and Ganesha's file, and checks the rule by connecting as the client."
)
COPY = "Skerry commits the ledger twice, and exports the copy. By hand, a snapshot is not exported."
TRANSFER = "Skerry has no part in a transfer, and the disk's speed varies between turns."


def of_route(route: str) -> str:
    known = (limit for ending, limit in _ROUTES.items() if route.endswith(ending))
    return next(known, "It has not been profiled.")
