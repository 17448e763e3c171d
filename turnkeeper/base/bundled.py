"""The folders that are installed with the code: the manual and the example projects."""

from pathlib import Path


def bundled_folder(name: str) -> Path:
    """A wheel has it inside the `turnkeeper` package, and a checkout has it beside the package."""
    package = Path(__file__).parent.parent
    return package / name if (package / name).is_dir() else package.parent / name
