"""Two thresholds turn a picture's evidence into `person`, `unsure` or `clear`."""

from typing import NamedTuple

from detector.findings import Presence


class Thresholds(NamedTuple):
    clear: float
    person: float

    def verdict(self, evidence: float) -> Presence:
        if evidence >= self.person:
            return "person"
        return "clear" if evidence < self.clear else "unsure"
