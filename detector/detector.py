"""`Detector` runs the steps that detector/steps.py declares."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property
from importlib.util import find_spec
from itertools import starmap
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from detector.errors import ModelsUnavailable
from detector.findings import Box, Findings, Person
from detector.steps import DEVICES, Device, Engine, Plan, Step, Strength

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from detector.decoding import Decoded, Source
    from detector.networks.engine import Networks
    from detector.networks.hardware import Hardware
    from detector.work import Work


class Detector:
    """Finds the people in pictures.

    `models` is the folder of converted networks, by default in the user's cache. `threads` limits the
    networks' threads, which otherwise use every core. `device` is where they run; "auto" takes a CUDA GPU
    if one works. `keep_segments` has the neural engine fill `Findings.candidate_segments`. The `options`
    are those of `Plan.of`: `quick`, `thorough`, and optional steps by name. A `Plan` may stand for them
    and the engine.
    """

    def __init__(
        self,
        engine: Engine | Plan = "neural",
        *,
        models: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        device: Device = "auto",
        keep_segments: bool = False,
        **options: bool,
    ) -> None:
        self.plan = engine if isinstance(engine, Plan) else Plan.of(engine, **options)
        self.engine = self.plan.engine
        self.side = self.plan.side
        """The `side` at which to decode pictures for `analyse`."""
        if device not in DEVICES:
            raise ValueError(f"There is no device {device!r}. Choose {' or '.join(map(repr, DEVICES))}.")
        if self.engine == "classic" and device == "cuda":
            raise ValueError("Only the neural engine runs on a GPU.")
        self._device = device
        self._keep_segments = keep_segments
        self._models = models
        self._threads = threads

    @cached_property
    def hardware(self) -> Hardware:
        """What `device` comes to on this machine. Raises `DeviceUnavailable`."""
        from detector.networks.hardware import CPU, choose

        return choose(self._device) if self.engine == "neural" else CPU

    def prepare(self, report: Callable[[str], None] | None = None) -> None:
        """Download and convert the networks now, if need be, and tell `report` what is about to happen."""
        for step in self.plan.steps.values():
            _check_installed(step)
        if self.plan.needs_networks():
            from detector.networks.hardware import fallback_note
            from detector.networks.models import prepare

            on_gpu = self.hardware.half
            if report and self._device == "auto" and (note := fallback_note()):
                report(note)
            prepare(self._models, report)  # Searching needs these on any machine.
            if on_gpu:
                prepare(self._models, report, half=True)

    def detect(self, source: Source) -> Findings:
        """Analyse a path, a file's bytes, a Pillow image or an array."""
        from detector.decoding import decode

        return self.analyse(decode(source, self.side))

    def embed(self, source: Source) -> NDArray[np.float32]:
        """The picture's SigLIP 2 embedding alone."""
        from detector.decoding import decode

        return self._networks.look(decode(source).image).embedding

    def analyse(self, decoded: Decoded, steps: Collection[str] | None = None) -> Findings:
        """Run the given steps, or all of the plan's, on a decoded picture."""
        return self.analyse_many([decoded], steps)[0]

    def analyse_many(
        self,
        decoded: Sequence[Decoded],
        steps: Collection[str] | None = None,
        known: Sequence[Findings | None] | None = None,
        turns: Sequence[int | None] | None = None,
    ) -> list[Findings]:
        """`analyse` for several pictures. A GPU wants `hardware.batch` of them at a time.

        `known` are their earlier findings, which the results keep where no step replaces them. `turns` are
        the user's, in degrees clockwise. A picture whose turn changes is analysed again from the start.
        """
        nothing = [None] * len(decoded)
        batch = list(starmap(self._begin, zip(decoded, known or nothing, turns or nothing, strict=True)))
        for name, step in self.plan.steps.items():
            if due := [work for work in batch if steps is None or name in steps or name in work.lost]:
                _run(step, due)
        return [work.finished() for work in batch]

    def describe(self, source: Source | Decoded, box: Box, others: Sequence[Person] = ()) -> Findings:
        """Findings with one person, who is said to be in `box`: their body, face and appearance.

        `others` are the picture's other people, against whom this one's prominence is judged.
        """
        from detector.bodies import person_at
        from detector.decoding import Decoded, decode

        decoded = source if isinstance(source, Decoded) else decode(source, self.side)
        given = Findings(decoded.width, decoded.height, people=(Person(Box(*box), 1.0), *others))
        work = self._begin(decoded, given, 0)
        if self.plan.strength >= Strength.NEURAL:
            rest = work.found.people[1:]
            work.found = person_at(work, work.found.people[0].box)
            work.found = replace(work.found, people=work.found.people + rest)
        for step in self.plan.steps.values():
            if "people" in step.needs and not step.optional:
                _run(step, [work])
        found = work.finished()
        appearances = None if found.appearances is None else found.appearances[:1]
        return replace(found, people=(replace(found.people[0], box=Box(*box)),), appearances=appearances)

    def _begin(self, decoded: Decoded, known: Findings | None, turn: int | None) -> Work:
        from detector.work import Work

        return Work(decoded, known, turn, self.plan.strength, lambda: self._networks, self._keep_segments)

    @cached_property
    def _networks(self) -> Networks:
        from detector.networks.engine import Networks
        from detector.networks.models import prepare

        return Networks(prepare(self._models, half=self.hardware.half), self._threads, self.hardware)


def _run(step: Step, batch: Sequence[Work]) -> None:
    _check_installed(step)
    function = resolve_name(step.function)
    for work, found in zip(batch, function(batch) if step.batched else map(function, batch), strict=True):
        gained = {name: getattr(found, name) for name in step.gives if hasattr(found, name)}
        work.found = replace(work.found, **gained, versions={**work.found.versions, step.name: step.version})


def _check_installed(step: Step) -> None:
    if step.library and not find_spec(step.library):
        raise ModelsUnavailable(
            f"The {step.name} step needs the extra of that name: run `pip install {step.library}`."
        )
