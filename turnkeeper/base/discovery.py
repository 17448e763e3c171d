"""Finding what people add, such as node types, by looking through a package's modules."""

import inspect
from functools import reduce
from importlib import import_module
from operator import or_
from pkgutil import walk_packages
from types import ModuleType
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field, GetPydanticSchema

Kind = TypeVar("Kind")


def modules_in(package: ModuleType) -> list[ModuleType]:
    """By name, with those of its sub-packages."""
    found = walk_packages(package.__path__, f"{package.__name__}.")
    return [import_module(name) for name in sorted(module.name for module in found)]


def subclasses_in(package: ModuleType, base: type[Kind], *, naming: str) -> list[type[Kind]]:
    """Those whose own body declares `naming`. The rest are shared bases."""
    found = [
        kind
        for module in modules_in(package)
        for kind in vars(module).values()
        if inspect.isclass(kind) and issubclass(kind, base) and kind is not base
        if kind.__module__ == module.__name__
        if naming in vars(kind) or naming in inspect.get_annotations(kind)
    ]
    for kind in filter(inspect.isabstract, found):
        missing = ", ".join(sorted(vars(kind)["__abstractmethods__"]))
        raise TypeError(f"{kind.__module__}.{kind.__name__} must define {missing}")
    return found


def by_type(package: ModuleType, base: type[BaseModel]) -> GetPydanticSchema:
    """Makes a field hold whichever of the package's classes its `type` key names."""
    union = reduce(or_, subclasses_in(package, base, naming="type"))
    return GetPydanticSchema(
        lambda _, handler: handler(Annotated[union, Field(discriminator="type")])
    )
