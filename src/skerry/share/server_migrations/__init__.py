"""Share server migration: moving a server with all that it serves, to a new back end or network.

Starting one creates a second server, the destination, and copies the source's data to it while
clients go on. Completing it stops the source, makes the copy exact, tries it out, and then hands
the shares and the addresses over in one transaction. The source is whole until then, and is deleted
only once the destination runs.
"""
