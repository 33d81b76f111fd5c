"""The city, region and country at a position, from GeoNames' places. `training/gazetteer.py` writes them."""

import math
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

PLACES = Path(__file__).with_name("places.npz")
STEPS = 1000
"""Of the stored positions, in a degree."""
EARTH_KM = 6371

_STEP_KM = math.radians(1 / STEPS) * EARTH_KM
_NEAR_KM, _TOWN_KM, _REGION_KM = 3, 20, 150


def place_at(latitude: float, longitude: float) -> tuple[str | None, str | None, str | None]:
    """Those of the nearest town. Far from one there is no city, and on the open sea nothing."""
    return _gazetteer().place_at(round(latitude * STEPS), round(longitude * STEPS))


class _Gazetteer:
    def __init__(self) -> None:
        with np.load(PLACES) as stored:
            positions, names = stored["positions"], stored["names"]
        self._order = np.argsort(positions[0])
        self._latitudes, self._longitudes = positions[:, self._order].astype(np.int64)
        self._names = names.tobytes()
        self._ends = np.flatnonzero(np.concatenate([[True], names == ord("\n"), [True]]))
        self.place_at = lru_cache(maxsize=4096)(self._nearest)

    def _nearest(self, latitude: int, longitude: int) -> tuple[str | None, str | None, str | None]:
        narrowing = math.cos(math.radians(latitude / STEPS))
        for reach in (_NEAR_KM, _TOWN_KM, _REGION_KM):
            steps = int(reach / _STEP_KM)
            start, end = self._latitudes.searchsorted((latitude - steps, latitude + steps))
            across = (self._longitudes[start:end] - (longitude - 180 * STEPS)) % (360 * STEPS) - 180 * STEPS
            squares = (across * narrowing) ** 2 + (self._latitudes[start:end] - latitude) ** 2
            if end > start and squares[nearest := squares.argmin()] <= steps**2:
                line = self._order[start + nearest]
                city, region, country = (
                    self._names[self._ends[line] : self._ends[line + 1] - 1].decode().split("\t")
                )
                return city if reach <= _TOWN_KM else None, region or None, country
        return None, None, None


_gazetteer = cache(_Gazetteer)
