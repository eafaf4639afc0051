"""HTTP to an application in this process, with no socket."""

import asyncio
import threading

import httpx

_CHUNK_BYTES = 1 << 20


class _InChunks(httpx.AsyncByteStream, httpx.SyncByteStream):
    """A body as a socket delivers it. In one piece, Falcon would copy the rest at every read."""

    def __init__(self, body):
        self._body = body

    def __iter__(self):
        for start in range(0, len(self._body), _CHUNK_BYTES):
            yield self._body[start : start + _CHUNK_BYTES]

    async def __aiter__(self):
        for chunk in self:
            yield chunk


class InProcess(httpx.BaseTransport):
    """It outlives the application, so that clients keep their tokens over a restart."""

    def __init__(self):
        self.application = None
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def handle_request(self, request):
        request.stream = _InChunks(request.read())
        return asyncio.run_coroutine_threadsafe(self._exchange(request), self._loop).result()

    def shut_down(self):
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _exchange(self, request):
        reply = await httpx.ASGITransport(self.application).handle_async_request(request)
        return httpx.Response(reply.status_code, headers=reply.headers, content=await reply.aread())
