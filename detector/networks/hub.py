"""The published weights, at pinned revisions."""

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
        from huggingface_hub import hf_hub_download

        try:
            return self.cached() or Path(hf_hub_download(self.repository, self.name, revision=self.revision))
        except Exception as error:  # The client raises its HTTP library's errors as well as its own.
            raise ModelsUnavailable(
                f"Could not download {self.name} of {self.repository} from huggingface.co: {error}\n"
                "Connect to the network and try again. For a machine without one, run "
                "`indexer inspect --models DIR PICTURE` on a connected machine, copy DIR over and pass "
                "`--models DIR` here. `--engine classic` needs no download, but finds far fewer people."
            ) from error


_SIGLIP = ("google/siglip2-base-patch16-224", "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2")
SIGLIP = HubFile(*_SIGLIP, "model.safetensors", 1501)
TOKENISER = HubFile(*_SIGLIP, "tokenizer.model", 4)
DETR = HubFile(
    "facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b", "model.safetensors", 167
)
FILES = (SIGLIP, TOKENISER, DETR)
