"""The floor and the peer are served as Turnkeeper is: Quart, on Uvicorn, on uvloop."""

import gc
import socket

import uvicorn
from quart import Response


def event_stream(frames):
    return Response(frames, content_type="text/event-stream")


async def serve(app):
    listener = socket.create_server(("127.0.0.1", 0), backlog=2048)
    print(f"ready at http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
    gc.set_threshold(50_000, 1, 1)
    gc.freeze()
    config = uvicorn.Config(app, log_level="warning", access_log=False, ws="none")
    await uvicorn.Server(config).serve([listener])
