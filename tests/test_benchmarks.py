"""The benchmarks' client still speaks Skerry's API, and does not time a failure."""

import pytest

from benchmarks import clouds, floors, load
from benchmarks.client import KINDS, Collection, Failed
from benchmarks.routes import command as routes
from skerry.node.credentials import ADMIN_CLOUD


def test_the_client_makes_lists_and_deletes_and_notices_errors():
    with clouds.simulated() as skerry:
        skerry.start()
        with skerry.session() as session:
            collections = [Collection(session, kind) for kind in KINDS]
            load.creates_at_once(collections, 6)
            for collection in collections:
                load.creates_in_turn(collection, 2)
                collection.delete(deleted := collection.ids[0])
                assert len(collection.list_in_detail()[1]) == 4
                assert load.lists(collection, 2)["count"] == 2
                with pytest.raises(Failed, match="gave 404"):
                    collection.show(deleted)

            skerry.client(ADMIN_CLOUD).post("/skerry/v1/faults", call="volume.create", fail=True)
            with pytest.raises(Failed, match="is error, and not available"):
                load.creates_at_once(collections, 2)


@pytest.mark.slow
def test_the_walk_of_the_routes_measures_a_get_and_a_list(capsys):
    routes.run(only=r"/flavors/(detail|\{flavor_id\})$", rounds=1, every=True)
    printed = capsys.readouterr().out
    assert "| `GET /compute/v2.1/flavors/{flavor_id}` |" in printed
    assert "| `GET /compute/v2.1/flavors/detail` |" in printed


def test_only_a_missed_floor_is_named_with_its_limit(capsys):
    floors.conclude(
        [floors.at_least("Quick", 2, 2, "The disk."), floors.at_most("Slow", 3, 2, "A lock.")]
    )
    printed = capsys.readouterr().out
    assert "1 of 2 floors are met" in printed
    assert printed.strip().splitlines()[4:] == ["| Slow | 3.00 times | At most 2 | A lock. |"]
