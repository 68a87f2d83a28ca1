"""Downloading a model from Hugging Face, so that a download that broke off goes on where it was."""

from pathlib import Path
from typing import Any

import huggingface_hub as hub
from huggingface_hub.file_download import http_get, repo_folder_name

from gridlab.errors import ModelError
from gridlab.jobs import tell
from gridlab.llm.hardware import gigabytes

_FILES: dict[str, Any] = {
    "allow_patterns": ["*.json", "*.safetensors", "*.jinja", "*.model", "merges.txt"],
    "ignore_patterns": ["*/*", "consolidated*"],  # other formats of the same weights
}


def download(model: str, revision: str | None) -> str:
    """Return the folder with the model's files, in Hugging Face's cache."""
    try:
        return _download(model, revision)
    except Exception as error:
        # huggingface_hub passes on the errors of its HTTP library, which is httpx or httpx2.
        if not type(error).__module__.startswith("httpx"):
            raise
        raise ModelError(
            f"The download of {model} broke off. Check the connection, and run this again. "
            "It goes on where it was."
        ) from None


def _download(model: str, revision: str | None) -> str:
    try:
        files = hub.snapshot_download(model, revision=revision, dry_run=True, tqdm_class=_Silent, **_FILES)
    except hub.errors.DryRunError:  # offline, where an earlier download will do
        files = []
    missing = [file for file in files if file.will_download]
    if missing:
        size = gigabytes(sum(file.file_size for file in missing))
        tell(f"Downloading {model}: {size}. It is kept in {hub.constants.HF_HUB_CACHE}.")
    for file in missing:
        if file.filename.endswith(".safetensors"):
            _download_weights(model, file)
    return str(hub.snapshot_download(model, revision=revision, local_files_only=not missing, **_FILES))


def _download_weights(model: str, file: Any) -> None:
    """Put one file into the cache. huggingface_hub itself would delete an unfinished one."""
    url = hub.hf_hub_url(model, file.filename, revision=file.commit_hash)
    blobs = Path(hub.constants.HF_HUB_CACHE, repo_folder_name(repo_id=model, repo_type="model"), "blobs")
    blobs.mkdir(parents=True, exist_ok=True)
    finished = blobs / str(hub.get_hf_file_metadata(url).etag)
    unfinished = finished.with_suffix(".part")
    with hub.utils.WeakFileLock(finished.with_suffix(".lock")):  # another notebook may want it too
        if finished.exists():
            return
        with unfinished.open("ab") as part:
            headers = hub.utils.build_hf_headers()
            http_get(url, part, resume_size=part.tell(), headers=headers, expected_size=file.file_size)
        unfinished.replace(finished)


class _Silent(hub.utils.tqdm):  # type: ignore[misc]
    def __init__(self, *arguments: Any, **settings: Any) -> None:
        super().__init__(*arguments, **{**settings, "disable": True})
