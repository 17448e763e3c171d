from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from turnkeeper.agents.lines import turns_of
from turnkeeper.conversations.messages import Message
from turnkeeper.models import context_window
from turnkeeper.models.records import Summary, ToolCall

NOW = datetime(2026, 1, 1, tzinfo=UTC)
texts = st.text("a東🙂", min_size=1, max_size=200)


@given(st.lists(texts, min_size=1, max_size=21), st.none() | texts, st.integers(250, 1500))
def test_the_window_fits_and_is_the_newest_whole_turns(contents, summarised, room):
    contents = contents[: (len(contents) - 1) // 2 * 2 + 1]
    messages = [
        Message(
            conversation="c",
            id=str(index),
            turn=index // 2 + 1,
            role=("user", "assistant")[index % 2],
            content=content,
            at=NOW,
        )
        for index, content in enumerate(contents)
    ]
    summary = summarised and Summary(conversation="c", through=0, content=summarised, at=NOW)

    window = context_window.fit(
        "Help.", summary, [*turns_of(messages).values()], room=room + 50, max_messages=100
    )

    _, *kept = window.lines
    assert context_window.cost(window.lines) <= room + 50
    assert [line.text for line in kept] == contents[-len(kept) :]
    assert kept[0].role == "user"
    assert summary or window.crowded or len(kept) == len(contents)


@given(
    st.lists(st.lists(st.integers(0, 30_000), min_size=1, max_size=4), max_size=6),
    st.integers(2500, 9000),
)
def test_long_results_are_shortened_and_every_call_keeps_its_result(rounds, room):
    current = [context_window.Line("user", "Go", (context_window.Bulk("d" * 20_000, "a.txt"),))]
    for sizes in rounds:
        calls = tuple(ToolCall(id=str(n), name="t") for n in range(len(sizes)))
        current.append(context_window.Line("assistant", "", calls=calls))
        current += (
            context_window.Line("tool", "", (context_window.Bulk("r" * n),), calls=(c,))
            for n, c in zip(sizes, calls, strict=True)
        )

    window = context_window.fit("", None, [current], room=room, max_messages=100)

    assert [line.calls for line in window.lines] == [line.calls for line in current]
    assert sum(context_window.estimate_tokens(line.whole_text) for line in window.lines) <= room
    assert window.cut_files == ["a.txt"] * (window.lines[0] != current[0])
