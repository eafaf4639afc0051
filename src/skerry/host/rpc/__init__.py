"""Remote procedure calls between the nodes of a cluster.

A call names a target, which is an object that the other node exports, and one of its methods. The
annotations of that method say how its arguments and its result are encoded. A method that returns
`Iterator[bytes]` streams. One that returns a context manager stays entered while the caller's block
runs, and is left even if the caller dies. If that context manager yields a socket, the caller gets
a socket of its own, whose bytes are relayed.
"""
