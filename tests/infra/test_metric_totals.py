"""The totals in MongoDB that `/metrics` serves."""

from prometheus_client.parser import text_string_to_metric_families

from turnkeeper.infra import metrics

SERIES = '["turnkeeper_tool_calls", {"status": "ok", "tool": "weighing"}]'


def served(shared, label, value):
    text = shared.admin.get(f"{shared.api.url}/metrics").text
    return {
        (sample.name, sample.labels.get("le")): sample.value
        for family in text_string_to_metric_families(text)
        for sample in family.samples
        if sample.labels.get(label) == value
    }


def test_timings_add_to_the_totals_that_are_already_stored(shared):
    stored = {"_id": SERIES, "count": 2, "microseconds": 6_000_000, "7": 2}
    shared.database.metrics.insert_one(stored)

    async def observe(backend):
        for seconds in (1, 4, 500):
            metrics.observe("turnkeeper_tool_calls", seconds, tool="weighing", status="ok")
        await backend.metrics.save()
        await backend.metrics.save()

    shared.with_backend(observe)

    totals = {"count": 5, "microseconds": 511_000_000, "5": 1, "7": 3, "11": 1}
    assert shared.database.metrics.find_one({"_id": SERIES}) == stored | totals
    samples, name = served(shared, "tool", "weighing"), "turnkeeper_tool_calls_seconds"
    buckets = [samples[f"{name}_bucket", bound] for bound in ("0.5", "1", "5", "120", "+Inf")]
    assert buckets == [0, 1, 4, 4, 5]
    assert (samples[f"{name}_count", None], samples[f"{name}_sum", None]) == (5, 511)


def test_a_counter_adds_up_and_never_goes_down(shared):
    async def count(backend):
        for tokens in (3, -10, 4):
            metrics.count("turing_llm_tokens", tokens, model="weighing")
        await backend.metrics.save()

    shared.with_backend(count)

    assert served(shared, "model", "weighing") == {("turing_llm_tokens_total", None): 7}
