from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from turnkeeper.core import context
from turnkeeper.core.messages import Message, Summary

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

    window = context.fit("Help.", summary, messages, room=room + 50, max_messages=100)

    _, *kept = window.lines
    assert context.cost(window.lines) <= room + 50
    assert [line.text for line in kept] == contents[-len(kept) :]
    assert kept[0].role == "user"
    assert summary or window.crowded or len(kept) == len(contents)
