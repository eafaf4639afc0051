"""A proxy on loopback that makes a server seem further away."""

import asyncio
import multiprocessing
import signal
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from ctypes import c_double
from pathlib import Path


@contextmanager
def delayed(server: Path) -> Iterator[tuple[int, c_double]]:
    """Yield a port that leads to a Unix socket, and the seconds by which it delays what is sent."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # A process, because a thread would wait for the clients' threads.
        forks = multiprocessing.get_context("fork")
        seconds = forks.RawValue(c_double, 0)
        proxy = forks.Process(target=_serve, args=(listener, server, seconds), daemon=True)
        proxy.start()
        try:
            yield listener.getsockname()[1], seconds
        finally:
            proxy.kill()
            proxy.join()


def _serve(listener: socket.socket, server: Path, seconds: c_double) -> None:
    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with closing(writer):
            replies, requests = await asyncio.open_unix_connection(server)
            at_once = c_double(0)
            await asyncio.gather(
                _relay(reader, requests, seconds), _relay(replies, writer, at_once)
            )

    async def serve() -> None:
        await (await asyncio.start_server(connect, sock=listener)).serve_forever()

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The clouds must stop first.
    asyncio.run(serve())


async def _relay(
    source: asyncio.StreamReader, sink: asyncio.StreamWriter, seconds: c_double
) -> None:
    """Delay each piece from its own arrival, as a long cable does."""
    loop = asyncio.get_running_loop()
    with suppress(ConnectionError):
        while piece := await source.read(1 << 16):
            loop.call_later(seconds.value, sink.write, piece)
    loop.call_later(seconds.value, sink.close)
