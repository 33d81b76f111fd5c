"""The city, region and country at a position, from GeoNames' places. `training/gazetteer.py` writes them."""

import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

PLACES = Path(__file__).with_name("places.npz")
STEPS = 1000
"""Of the stored positions, in a degree."""
EARTH_KM = 6371

_STEP_KM = math.radians(1 / STEPS) * EARTH_KM
_TOWN_KM, _REGION_KM = 20, 150


def place_at(latitude: float, longitude: float) -> tuple[str | None, str | None, str | None]:
    """Those of the nearest town. Far from one there is no city, and on the open sea nothing.

    Distances count in a town's own size, since a city spreads further from its centre than a village.
    """
    latitudes, longitudes, sizes, lines, names, ends = _places()
    north, east = round(latitude * STEPS), round(longitude * STEPS)
    for reach in (_TOWN_KM, _REGION_KM):
        steps = int(reach / _STEP_KM)
        band = slice(*latitudes.searchsorted((north - steps, north + steps)))
        apart = np.abs(longitudes[band] - east)
        across = np.minimum(apart, 360 * STEPS - apart) * math.cos(math.radians(latitude))
        squares = across**2 + (latitudes[band] - north) ** 2
        if len(near := np.flatnonzero(squares <= steps**2)):
            line = lines[band][near[(squares[near] / sizes[band][near] ** 2).argmin()]]
            city, region, country = names[ends[line] + 1 : ends[line + 1]].tobytes().decode().split("\t")
            return city if reach == _TOWN_KM else None, region or None, country
    return None, None, None


@cache
def _places() -> tuple[NDArray[Any], ...]:
    """From south to north: each place's position, size and line of names. Then the text and its line ends."""
    with np.load(PLACES) as stored:
        positions, sizes, names = stored["positions"], stored["sizes"], stored["names"]
    order = np.argsort(positions[0])
    ends = np.flatnonzero(np.concatenate([[True], names == ord("\n"), [True]])) - 1
    return *positions[:, order].astype(np.int64), sizes[order].astype(float), order, names, ends
