"""How much a worker takes on at once.

A backlog must wait at the server. Inside a worker it would time out and be begun again, which adds
to the load that caused it, until almost nothing finishes.
"""

from datetime import timedelta

from temporalio.worker import (
    FixedSizeSlotSupplier,
    ResourceBasedSlotConfig,
    ResourceBasedSlotSupplier,
    ResourceBasedTunerConfig,
    WorkerTuner,
)

_WORKFLOW_TASKS = 8


def tuner() -> WorkerTuner:
    # An answer spends its time waiting for a provider, so there can be many while CPU is spare.
    activities = ResourceBasedSlotSupplier(
        ResourceBasedSlotConfig(
            minimum_slots=16, maximum_slots=500, ramp_throttle=timedelta(milliseconds=10)
        ),
        ResourceBasedTunerConfig(target_memory_usage=0.95, target_cpu_usage=0.85),
    )
    return WorkerTuner.create_composite(
        workflow_supplier=FixedSizeSlotSupplier(_WORKFLOW_TASKS),
        activity_supplier=activities,
        local_activity_supplier=FixedSizeSlotSupplier(_WORKFLOW_TASKS),
        nexus_supplier=FixedSizeSlotSupplier(1),
    )
