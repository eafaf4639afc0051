"""Share migration: moving a share to another pool, share network or type.

Starting one fills a hidden second instance, the target. Completing it makes the target active and
deletes the source, which is whole until then. Between back ends that have the same replicating
driver, that driver sends the data. Otherwise the migration is host-assisted: the files are copied.
"""
