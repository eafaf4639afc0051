"""A port for a server that must be told one before it starts."""

import socket


def free_address():
    """Return an address on loopback. For a minute, nothing that asks for any port is given it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        with socket.create_connection(address):
            listener.accept()[0].close()  # The end that closes first stays in TIME_WAIT.
    return f"127.0.0.1:{address[1]}"
