"""The one way of calling something again outside workflows."""

import pytest

from tests.support.waiting import run_async
from turnkeeper.infra.retrying import retrying, retrying_after


def failing(*errors):
    left = list(errors)

    async def call():
        if left:
            raise left.pop(0)
        return "done"

    return call


def test_only_the_named_errors_are_waited_out():
    assert run_async(retrying(OSError)(failing(OSError(), OSError()))()) == "done"
    with pytest.raises(KeyError):
        run_async(retrying(OSError)(failing(OSError(), KeyError()))())


@pytest.mark.parametrize(
    ("limit", "last"), [({"attempts": 2}, "second"), ({"seconds": 0}, "first")]
)
def test_at_a_limit_the_last_error_is_raised(limit, last):
    with pytest.raises(OSError, match=last):
        run_async(retrying(OSError, **limit)(failing(OSError("first"), OSError("second")))())


def test_each_error_can_have_its_own_pause():
    pauses, asked = [], []

    def pause_for(error, failures):
        asked.append(failures)
        return error.args[0]

    errors = iter([ValueError(2), ValueError(0), ValueError(None)])

    @retrying_after(pause_for)
    def fail():
        raise next(errors)

    with pytest.raises(ValueError, match="None"):
        fail.retry_with(sleep=pauses.append)()
    assert (pauses, asked) == ([2, 0], [0, 1, 2])
