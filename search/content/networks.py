"""The networks that turn a query's words and pictures into numbers. Each loads when first needed."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from cachetools import LRUCache, cached

from db.analyses import version_sets
from db.store import Store
from detector import Detector, Findings
from detector.steps import Plan, Strength, strength
from search.arrays import Vector
from search.content.cutoff import shipped
from search.content.prompts import STORED

if TYPE_CHECKING:
    from detector.decoding import Decoded, Source
    from detector.networks.text import TextEncoder


class Networks:
    def __init__(self, store: Store, models: Path | None) -> None:
        # With a condition, whoever asks for a text that is being encoded waits for that answer.
        self.encode = cached(LRUCache(1024), condition=threading.Condition())(self._encode)
        self._store = store
        self._models = models
        self._detector = cache(partial(Detector, models=models))
        self._text_lock = threading.Lock()  # Two threads must not each load a network.
        self._text_loaded = False
        self._picture_lock = threading.Lock()

    def encode_ahead(self, texts: Sequence[str]) -> None:
        """Encodes on another thread, while the caller looks up words and tests filters.

        The network is never loaded there: that may mean a download, which must show and be interruptible.
        """
        if texts and self._text_loaded:
            threading.Thread(target=lambda: list(map(self.encode, texts))).start()

    @contextmanager
    def detector(self, plan: Plan) -> Iterator[Detector]:
        """For one thread at a time."""
        with self._picture_lock:
            yield self._detector(plan)

    def embed(self, source: "Source") -> Vector:
        with self.detector(Plan()) as detector:
            return detector.embed(source)

    def analyse(self, decoded: "Decoded") -> Findings:
        """An index that the classic engine made is searched with no download."""
        with self._store.read() as connection:
            strengths = {strength(each) for each in version_sets(connection).values()} - {None}
        with self.detector(Plan(Strength.CLASSIC) if strengths == {Strength.CLASSIC} else Plan()) as detector:
            return detector.analyse(decoded)

    def _encode(self, text: str) -> Vector:
        if (stored := shipped(STORED).get(text)) is not None:
            return stored
        with self._text_lock:
            vector: Vector = self._text_encoder.encode([text])[0]
        self._text_loaded = True
        return vector

    @cached_property
    def _text_encoder(self) -> "TextEncoder":
        from detector.networks.text import TextEncoder

        return TextEncoder(self._models)
