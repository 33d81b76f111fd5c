"""What a format's writer works with."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from search.export.outcome import LeftOut, Outcome

if TYPE_CHECKING:
    from search.export.staging import Staging
    from search.picture import Picture
    from search.results import Results


@dataclass
class Job:
    results: Results
    staging: Staging
    link: bool
    progress: Callable[[int], None] | None
    outcome: Outcome = field(default_factory=Outcome)

    def pictures(self) -> Iterator[Picture]:
        for done, picture in enumerate(self.results, 1):
            self.outcome.exported += 1
            yield picture
            if self.progress:
                self.progress(done)

    def each(self, write: Callable[[Picture], None]) -> None:
        """Calls `write` for every picture, and notes those that it leaves out."""
        for picture in self.pictures():
            try:
                write(picture)
            except LeftOut as cause:
                self.outcome.exported -= 1
                self.outcome.left_out.append((picture.path, str(cause)))


def require_analysis(picture: Picture) -> None:
    """Labels without people would claim that there are none."""
    if picture.presence is None:
        raise LeftOut("it is not yet analysed")
