"""Many rows, quickly. They have nothing on a back end."""

from msgspec import structs

from skerry.core.table import new_id


def multiply(db, table, model_id, copies):
    """Store rows like this one, each named by its id, and return the id of the middle one."""
    with db.write() as tx:
        model, ids = table.get(tx, model_id), [new_id() for _ in range(copies)]
        for each in ids:
            own = dict.fromkeys({"id", "name", "instance_id"} & {*table.c.keys()}, each)
            table.insert(tx, structs.replace(model, **own))
    return ids[copies // 2]
