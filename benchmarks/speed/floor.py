"""The least that a durable turn can cost on Temporal: one signal, and one empty activity.

The worker shares the server's process, so the activity reaches the client through memory.
"""

import asyncio
import sys
from datetime import timedelta

import uvloop
from quart import Quart
from temporalio import activity, workflow
from temporalio.client import Client
from temporalio.service import GrpcCompression
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from benchmarks.speed.serving import event_stream, serve

started = {}


@activity.defn
async def nothing(id: str) -> None:
    started.pop(id).set()


@workflow.defn
class Floor:
    def __init__(self):
        self.waiting = 0

    @workflow.signal
    def wake(self) -> None:
        self.waiting += 1

    @workflow.run
    async def run(self, id: str) -> None:
        while True:
            await workflow.wait_condition(lambda: self.waiting > 0)
            self.waiting -= 1
            await workflow.execute_activity(
                nothing, id, start_to_close_timeout=timedelta(seconds=30)
            )


async def main(address):
    app = Quart(__name__)
    client = await Client.connect(address, grpc_compression=GrpcCompression.NONE)

    @app.post("/<id>")
    async def turn(id):
        event = started[id] = asyncio.Event()
        await client.start_workflow(Floor.run, id, id=id, task_queue="floor", start_signal="wake")

        async def frames():
            await event.wait()
            yield b'event: agent-message\ndata: {"delta":"word0 "}\n\n'

        return event_stream(frames())

    async with Worker(
        client,
        task_queue="floor",
        workflows=[Floor],
        activities=[nothing],
        workflow_runner=UnsandboxedWorkflowRunner(),
    ):
        await serve(app)


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
