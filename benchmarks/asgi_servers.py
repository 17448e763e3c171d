"""Compare ASGI servers on what Turnkeeper asks of one: many Quart streams of small events.

pip install -e ".[benchmarks]" && python benchmarks/asgi_servers.py
"""

import asyncio
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path

import psutil
import uvloop
from quart import Quart, Response

STREAMS, EVENTS, PAUSE, ROUNDS = 300, 200, 0.03, 3
SERVERS = {
    "uvicorn": "uvicorn asgi_servers:app --port {port} --log-level error",
    "hypercorn": "hypercorn asgi_servers:app -b 127.0.0.1:{port} -k uvloop --backlog 2048",
    "granian": "granian asgi_servers:app --port {port} --interface asgi --loop uvloop",
}

app = Quart(__name__)


@app.get("/")
async def stream():
    async def events():
        for _ in range(EVENTS):
            yield f"event: agent-message\ndata: {time.monotonic()}\n\n".encode()
            await asyncio.sleep(PAUSE)

    response = Response(events(), mimetype="text/event-stream")
    response.timeout = None
    return response


async def read_stream(port, offset):
    await asyncio.sleep(offset)
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    writer.write(b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
    delays = [
        time.monotonic() - float(line[6:]) async for line in reader if line.startswith(b"data: ")
    ]
    writer.close()
    return delays


async def read_all(port):
    streams = await asyncio.gather(*(read_stream(port, n / STREAMS) for n in range(STREAMS)))
    return [delay for delays in streams for delay in delays]


def measure(command):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = psutil.Popen(
        [sys.executable, "-m", *command.format(port=port).split()],
        cwd=Path(__file__).parent,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        time.sleep(3)
        family = [server, *server.children(recursive=True)]
        idle_cpu = sum(sum(process.cpu_times()[:2]) for process in family)
        delays = uvloop.run(read_all(port))
        cpu = sum(sum(process.cpu_times()[:2]) for process in family) - idle_cpu
        memory = sum(process.memory_info().rss for process in family)
    finally:
        server.terminate()
        server.wait()
    if len(delays) != STREAMS * EVENTS:
        sys.exit(f"{command}: only {len(delays)} events arrived")
    percentiles = statistics.quantiles(delays, n=100)
    return cpu / len(delays) * 1e6, percentiles[49] * 1e3, percentiles[98] * 1e3, memory / 1e6


if __name__ == "__main__":
    print(f"{STREAMS} streams of {EVENTS} events, {PAUSE * 1e3:.0f} ms apart; median of {ROUNDS}")
    for name, command in SERVERS.items():
        rounds = [measure(command) for _ in range(ROUNDS)]
        cpu, p50, p99, memory = map(statistics.median, zip(*rounds, strict=True))
        print(
            f"{name:10} {cpu:4.0f} µs CPU an event, delay p50 {p50:.2f} ms, "
            f"p99 {p99:.2f} ms, {memory:.0f} MB"
        )
