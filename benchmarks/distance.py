"""A proxy on loopback that makes a server seem further away."""

import asyncio
import multiprocessing
import signal
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path


@contextmanager
def delayed(server: Path, seconds: float) -> Iterator[int]:
    """Yield a port that leads to a Unix socket. What is sent to it arrives this much later."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        # A process, because a thread would wait for the clients' threads.
        forks = multiprocessing.get_context("fork")
        proxy = forks.Process(target=_serve, args=(listener, server, seconds), daemon=True)
        proxy.start()
        try:
            yield listener.getsockname()[1]
        finally:
            proxy.kill()
            proxy.join()


def _serve(listener: socket.socket, server: Path, seconds: float) -> None:
    async def connect(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with closing(writer):
            replies, requests = await asyncio.open_unix_connection(server)
            await asyncio.gather(_relay(reader, requests, seconds), _relay(replies, writer, 0))

    async def serve() -> None:
        await (await asyncio.start_server(connect, sock=listener)).serve_forever()

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The clouds must stop first.
    asyncio.run(serve())


async def _relay(source: asyncio.StreamReader, sink: asyncio.StreamWriter, seconds: float) -> None:
    """Delay each piece from its own arrival, as a long cable does."""
    loop = asyncio.get_running_loop()
    with suppress(ConnectionError):
        while piece := await source.read(1 << 16):
            loop.call_later(seconds, sink.write, piece)
    loop.call_later(seconds, sink.close)
