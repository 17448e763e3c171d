"""Opening an indexing job, and giving it inputs."""

import secrets
from collections.abc import Iterable
from datetime import UTC, datetime

from turnkeeper.core.errors import Code, RefusedError
from turnkeeper.core.settings import MEGABYTE
from turnkeeper.core.sites import MAX_FILE_BYTES, Job, JobInput
from turnkeeper.core.tools import File
from turnkeeper.services.backend import Backend


async def open_job(backend: Backend, site: str, source: str | None) -> Job:
    job = Job(
        id=secrets.token_hex(12),
        site=site,
        source=source,
        state="open",
        created_at=datetime.now(UTC),
    )
    await backend.jobs.add(job)
    return job


def check_files(files: Iterable[File]) -> None:
    for file in files:
        if not 0 < len(file.name) <= 1000:
            raise RefusedError(
                Code.INVALID_REQUEST, "files: each needs a name of up to 1,000 characters."
            )
        if len(file.content) > MAX_FILE_BYTES:
            detail = f"{file.name} is over {MAX_FILE_BYTES // MEGABYTE} MB. Split it."
            raise RefusedError(Code.FILE_TOO_LARGE, detail)


async def add_files(backend: Backend, job: Job, files: Iterable[File]) -> None:
    for file in files:
        await backend.jobs.add_file(JobInput(job=job.id, name=file.name, kind="file"), file.content)


async def start(backend: Backend, job: Job) -> None:
    """If the signal is lost, the workers' sweep sends it."""
    await backend.jobs.update(job, state="reading")
    await backend.workflows.wake_indexing(job.site)
