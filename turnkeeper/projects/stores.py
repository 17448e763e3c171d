"""What publishing reads and changes. Removing a site also empties it."""

from dataclasses import dataclass

from turnkeeper.projects.definition_store import DefinitionStore
from turnkeeper.search.document_store import DocumentStore
from turnkeeper.search.indexing.job_store import JobStore
from turnkeeper.tools.worker_tool_store import WorkerToolStore


@dataclass(frozen=True)
class ProjectStores:
    definitions: DefinitionStore
    worker_tools: WorkerToolStore
    documents: DocumentStore
    jobs: JobStore
