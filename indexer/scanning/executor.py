"""What the scan asks of whatever runs its tasks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol, TypeVar

Result = TypeVar("Result", covariant=True)


class Task(Protocol[Result]):
    """Work that can be pickled and done in another process, and done again without harm."""

    def fetch(self) -> None:
        """Ask for the input ahead of `run`, without waiting for it."""

    def run(self) -> Result: ...


@dataclass(frozen=True)
class Lost:
    """The outcome of a task on which a worker crashed or hung."""

    cause: str


class Executor(Protocol):
    def map(
        self, tasks: Iterable[Task[Result]], *, ahead: int, ordered: bool = False
    ) -> Iterator[tuple[Task[Result], Result | Lost]]:
        """Each task with its outcome. At most `ahead` tasks a worker are taken before their turn.

        An exception that a task raises is raised here.
        """

    def close(self) -> None:
        """Stop the workers. A later `map` starts new ones."""
