"""The published weights, at pinned revisions."""

import errno
import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from detector.errors import ModelsUnavailable


class HubFile(NamedTuple):
    repository: str
    revision: str
    name: str
    megabytes: int

    def cached(self) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        found = try_to_load_from_cache(self.repository, self.name, revision=self.revision)
        return Path(found) if isinstance(found, str) else None

    def fetch(self) -> Path:
        """The file in the hub client's cache, downloaded with a progress bar if it is not there."""
        from huggingface_hub import constants, hf_hub_download

        if found := self.cached():
            return found
        constants.HF_HUB_DISABLE_TELEMETRY = True  # For a program that loaded the client before this package.
        cache = Path(constants.HF_HUB_CACHE)
        try:
            cache.mkdir(parents=True, exist_ok=True)
            self._remove_orphans(cache)
            if shutil.disk_usage(cache).free < self.megabytes * 10**6:
                raise OSError(errno.ENOSPC, "No space")
            return Path(hf_hub_download(self.repository, self.name, revision=self.revision))
        except Exception as error:  # The client raises its HTTP library's errors as well as its own.
            if getattr(error, "errno", None) == errno.ENOSPC:
                raise ModelsUnavailable(
                    f"The disk that holds {cache} is too full for {self.megabytes:,} MB of model weights. "
                    "Free some space, or set HF_HOME to a folder on another disk."
                ) from error
            raise ModelsUnavailable(
                f"Could not download {self.name} of {self.repository} from huggingface.co: {error}\n"
                "Connect to the network and try again. For a machine without one, run "
                "`indexer inspect --models DIR PICTURE` on a connected machine, copy DIR over and pass "
                "`--models DIR` here. `--engine classic` needs no download, but finds far fewer people."
            ) from error

    def _remove_orphans(self, cache: Path) -> None:
        """The client never goes on with what a killed download left. A live one holds its lock."""
        from filelock import FileLock, Timeout

        folder = "--".join(("models", *self.repository.split("/")))
        for orphan in (cache / folder / "blobs").glob("*.incomplete"):
            lock = cache / ".locks" / folder / f"{orphan.name.partition('.')[0]}.lock"
            with suppress(Timeout), FileLock(lock, timeout=0):
                orphan.unlink(missing_ok=True)


_SIGLIP = ("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2")
SIGLIP = HubFile(*_SIGLIP, "model.safetensors", 1501)
TOKENISER = HubFile(*_SIGLIP, "tokenizer.model", 4)
DETR = HubFile(
    "facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b", "model.safetensors", 167
)
FILES = (SIGLIP, TOKENISER, DETR)


def missing_megabytes() -> int:
    return sum(file.megabytes for file in FILES if not file.cached())
