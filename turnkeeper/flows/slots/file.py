"""An attached file."""

from fnmatch import fnmatchcase
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from turnkeeper.documents.files import FileInfo
from turnkeeper.flows.slots.base import Slot, SlotValue

_EXAMPLE_FILE = FileInfo(id="1", name="1.pdf", media_type="application/pdf", size=1).as_slot()


class FileSlot(Slot):
    """Holds a file's `id`, `name`, `mediaType`, `size` and `url`."""

    type: Literal["file"]
    accept: tuple[Annotated[str, Field(pattern=r"^(\.\w+|[a-z]+/(\*|[\w.+-]+))$")], ...] = ()
    """Extensions and media types, like .pdf or image/*. By default, any file."""

    @model_validator(mode="after")
    def _check_rights(self) -> Self:
        if self.writable:
            raise ValueError("is writable, but only an attachment can fill it. Remove 'writable'")
        return self

    def accepts(self, value: object) -> bool:
        if not isinstance(value, dict) or value.keys() != _EXAMPLE_FILE.keys():
            return False
        name, kind = str(value["name"]).lower(), str(value["mediaType"])
        matches = (
            name.endswith(wanted.lower()) if wanted[0] == "." else fnmatchcase(kind, wanted)
            for wanted in self.accept
        )
        return not self.accept or any(matches)

    def example(self) -> SlotValue:
        return _EXAMPLE_FILE

    def expects(self, locale: str | None = None) -> str:
        kinds = f" ({', '.join(self.accept)})" if self.accept else ""
        return super().expects(locale) + kinds
