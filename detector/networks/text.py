"""Words to SigLIP 2 embeddings."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from detector.networks.models import prepare
from detector.networks.session import Session, damaged
from detector.networks.shapes import TEXT_LENGTH, WIDTH


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        try:
            self._pieces = SentencePieceProcessor(model_proto=(folder / "tokeniser.model").read_bytes())
            self._table = np.load(folder / "tokens.npy", mmap_mode="r")
        except (OSError, EOFError, ValueError, RuntimeError) as error:
            raise damaged(folder, error) from error

    def tokens(self, text: str) -> NDArray[np.float32]:
        """The text tower's input. Words past its 63 tokens are cut off."""
        ids = self._pieces.encode(text.lower().encode(errors="replace"))[: TEXT_LENGTH - 1]
        ids.append(self._pieces.eos_id())
        ids += [self._pieces.pad_id()] * (TEXT_LENGTH - len(ids))
        return np.asarray(self._table[ids], np.float32)


class TextEncoder:
    """Loads the text tower when it is first needed, and never the picture tower."""

    def __init__(self, models: str | os.PathLike[str] | None = None, *, threads: int | None = None) -> None:
        self._models = models
        self._threads = threads

    @cached_property
    def _parts(self) -> tuple[Vocabulary, Session]:
        folder = prepare(self._models)
        return Vocabulary(folder), Session(folder / "text.onnx", self._threads)

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of unit length for each text."""
        vocabulary, tower = self._parts
        rows = [tower(tokens=vocabulary.tokens(text)[None])["embedding"] for text in texts]
        return np.array(rows, np.float32).reshape(-1, WIDTH)
