"""What the scan asks of whatever runs its tasks."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

DEFAULT_TIMEOUT = 120.0
"""The seconds that a worker may spend on one task."""

Result = TypeVar("Result", covariant=True)
Tell = Callable[[str], None]


class Task(Protocol[Result]):
    """Work that can be pickled and done in another process, and done again without harm."""

    @property
    def files(self) -> Sequence[str]:
        """The absolute paths that it reads."""

    def fetch(self) -> None:
        """Get the input while an earlier task still runs. `run` does not depend on it."""

    def run(self) -> Result: ...


class Preparation(Protocol[Result]):
    """Work that a machine must have done before it takes tasks. It can be pickled, and may take long."""

    def prepare(self, tell: Tell | None = None) -> Result: ...


@dataclass(frozen=True)
class Lost:
    """The outcome of a task on which a worker crashed or hung."""

    cause: str


class Executor(Protocol):
    def prepare(self, preparation: Preparation[Result], tell: Tell) -> Result:
        """Have each machine do this before its next task; returns one machine's answer."""

    def map(
        self, tasks: Iterable[Task[Result]], *, ahead: int, ordered: bool = False
    ) -> Iterator[tuple[Task[Result], Result | Lost]]:
        """Each task with its outcome. A worker is given at most `ahead` tasks at a time.

        An exception that a task raises is raised here.
        """

    def close(self) -> None:
        """Let go of the workers. A later `map` takes new ones."""
