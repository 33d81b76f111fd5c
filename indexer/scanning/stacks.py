"""Gathers the frames of a burst and the versions of a shot into stacks.

Names, order and embeddings suggest pairs within a folder or a day; times and thumbnails decide.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import groupby
from typing import Any

from db import stacks
from db.pictures import BATCH
from db.stacks import Frame
from db.store import Store

_BURST_SECONDS = 10
_SAME_VIEW = 0.88
_SAME_MOMENT = 0.7
"""The least `correlation` of two frames: at any time, and when times and embeddings speak for them."""
_UNLIKE, _ALIKE = 0.6, 0.9
"""Cosines below which pictures are no pair, and from which they speak for one."""
_TRIES = 3
"""Blur can make a frame look more like other blurred pictures than like its own sharp frame."""
_WINDOW = 2000
"""A picture is compared with so many before it and after it."""
_VERSION = re.compile(r"(?<=img_)e(?=\d{4})|[-_ ](edited|edit|bearbeitet|modifié|editado|modificato)(-\d)?$")


class _Sets(dict[int, list[int]]):
    """Disjoint sets, each with its least member first. SciPy's take a second to import."""

    def __missing__(self, each: int) -> list[int]:
        return self.setdefault(each, [each])

    def merge(self, one: int, other: int) -> None:
        kept, joining = sorted((self[one], self[other]), key=lambda members: members[0])
        if kept is not joining:
            kept += joining
            self.update(dict.fromkeys(joining, kept))


def restack(store: Store) -> None:
    """Find the stacks of the pictures that have changed since the last call."""
    with store.read() as connection:
        if not (changed := stacks.changed_pictures(connection)):
            return
        from detector.frames import correlation, sketch

        @lru_cache(2 * _WINDOW)
        def sketch_of(frame: Frame) -> Any:
            with suppress(OSError):
                return sketch(store.thumbnail_path(frame.hash).read_bytes())

        before = stacks.read_stacks(connection)
        sets, leaders = _Sets(), dict[int, int]()
        for each in before.keys() - changed:
            sets.merge(each, leaders.setdefault(before[each], each))

        def join(one: Frame, other: Frame, cosine: float) -> bool:
            if sets[one.id] is not sets[other.id]:
                least = _least_correlation(one, other, cosine)
                if least is None or (least and correlation(sketch_of(one), sketch_of(other)) < least):
                    return False
                sets.merge(one.id, other.id)
            return True

        for frames in stacks.neighbourhoods(connection, changed):
            _compare(frames, changed, lambda ids: stacks.embeddings_of(connection, ids), join)
    after = {each: stack[0] for each, stack in sets.items() if len(stack) > 1}
    with store.write() as connection:
        moved = (each for each in before.keys() | after.keys() if before.get(each) != after.get(each))
        stacks.write_stacks(connection, {each: after.get(each) for each in moved})


def _compare(
    frames: Sequence[Frame],
    changed: set[int],
    read: Callable[[Iterator[int]], dict[int, bytes]],
    join: Callable[[Frame, Frame, float], bool],
) -> None:
    """Offer each changed frame its namesakes, its neighbours and then its likes, until some of those fail."""
    import numpy as np

    namesakes: dict[str, list[int]] = {}
    for place, frame in enumerate(frames):
        namesakes.setdefault(_shot_name(frame), []).append(place)
    due = (place for place, frame in enumerate(frames) if frame.id in changed)
    for _, near_each_other in groupby(due, lambda place: place // BATCH):
        places = list(near_each_other)
        nearby = range(max(places[0] - _WINDOW, 0), min(places[-1] + _WINDOW, len(frames)))
        stored = read(frames[place].id for place in nearby)
        blank = bytes(len(next(iter(stored.values()), b"00")))
        vectors = np.frombuffer(b"".join(stored.get(frames[place].id, blank) for place in nearby), "<f2")
        vectors = vectors.reshape(len(nearby), -1).astype(np.float32)
        for place, row in zip(places, vectors[np.subtract(places, nearby.start)] @ vectors.T, strict=True):
            frame = frames[place]
            likes = np.argpartition(-row, min(12, len(row) - 1))[:12]
            beside = [each for each in (place - 1, place + 1) if each in nearby]
            for other in (*namesakes[_shot_name(frame)][:12], *beside):
                join(frame, frames[other], float(row[other - nearby.start]) if other in nearby else 0)
            tries = _TRIES
            for like in likes[np.argsort(-row[likes])]:
                if tries and row[like]:
                    tries -= not join(frame, frames[nearby[like]], float(row[like]))


def _shot_name(frame: Frame) -> str:
    """Its path, less the ending and what phones and editors add to a version's name."""
    return _VERSION.sub("", _stem(frame))


def _stem(frame: Frame) -> str:
    return frame.path.rpartition(".")[0].lower()


def _least_correlation(one: Frame, other: Frame, cosine: float) -> float | None:
    """None if the two cannot be a pair. A cosine of 0 is not known."""
    apart = None if one.second is None or other.second is None else abs(one.second - other.second)
    if (apart or 0) > _BURST_SECONDS or (cosine or 1) < _UNLIKE:
        return None
    if _shot_name(one) == _shot_name(other) and any(_VERSION.search(_stem(each)) for each in (one, other)):
        return 0  # A version may be cropped, turned and recoloured.
    return _SAME_MOMENT if apart is not None and cosine >= _ALIKE else _SAME_VIEW
