"""Fetches a model's weights from Hugging Face. It is a process of its own so that it can be ended.

Arguments: the repository and a folder. It first writes the size to expect into that folder.
"""

import sys
from pathlib import Path
from typing import Any

SIZE_FILE = "expected-bytes"


def main(repository: str, folder: Path) -> None:
    from huggingface_hub import snapshot_download

    selection: dict[str, Any] = {
        "allow_patterns": ["*.safetensors", "*.json", "*.model", "*.jinja", "merges.txt"],
        "ignore_patterns": ["*/*"],
        "local_dir": folder,
    }
    files = snapshot_download(repository, dry_run=True, **selection)
    if not any(file.filename.endswith(".safetensors") for file in files):
        sys.exit("the repository has no safetensors weights")
    (folder / SIZE_FILE).write_text(str(sum(file.file_size or 0 for file in files)))
    snapshot_download(repository, **selection)


if __name__ == "__main__":
    try:
        main(sys.argv[1], Path(sys.argv[2]))
    except Exception as error:
        # The hub's client wraps a refusal or a network error in one that names neither.
        sys.exit(str(error.__cause__ or error).partition("\n")[0][:300])
