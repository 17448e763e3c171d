"""Numbers and booleans in a project's files, which stay text until a type is known."""

import json


class Scalar(str):
    """Written like a number or a boolean, which it becomes only where any type would do."""

    __slots__ = ()


def with_yaml_types(value: object) -> object:
    if isinstance(value, dict):
        return {key: with_yaml_types(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_yaml_types(item) for item in value]
    if isinstance(value, Scalar):
        try:
            return json.loads(value.lower())
        # Such as 007 or +351, which are codes rather than amounts.
        except ValueError:
            return str(value)
    return value
