"""The one way of calling something again outside workflows."""

import pytest

from tests.support.waiting import run_async
from turnkeeper.infra.retrying import retrying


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
