"""`Detector` runs the steps of an analysis. Each step's libraries load when it first runs."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from detector.findings import Findings
from detector.scaling import scaled
from detector.steps import DEVICES, VERSIONS, Device, Engine, step_versions

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from detector.decoding import Decoded, Source
    from detector.networks.body.network import BodyNetwork
    from detector.networks.engine import ImageFeatures, Networks
    from detector.networks.hardware import Hardware


class Detector:
    """Finds the people in pictures.

    `models` is the folder of converted networks, by default in the user's cache. `threads` limits the
    networks' threads, which otherwise use every core. `thorough` also looks for distant figures, at two to
    three times the cost. `device` is where the networks run; "auto" takes a CUDA GPU if one works.
    `keep_segments` has the neural engine fill `Findings.candidate_segments`.
    """

    def __init__(
        self,
        engine: Engine = "neural",
        *,
        models: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        thorough: bool = False,
        device: Device = "auto",
        keep_segments: bool = False,
    ) -> None:
        if engine not in VERSIONS:
            raise ValueError(f"There is no engine {engine!r}. Choose {' or '.join(map(repr, VERSIONS))}.")
        if device not in DEVICES:
            raise ValueError(f"There is no device {device!r}. Choose {' or '.join(map(repr, DEVICES))}.")
        if engine == "classic" and (thorough or device == "cuda"):
            raise ValueError("Only the neural engine has a thorough analysis or runs on a GPU.")
        self.engine = engine
        self.thorough = thorough
        self.side = 1024 if thorough else 512
        """The `side` at which to decode pictures for `analyse`."""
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
        if self.engine == "neural":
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
        """Run the given steps, or all of the engine's, on a decoded picture."""
        return self.analyse_many([decoded], steps)[0]

    def analyse_many(
        self, decoded: Sequence[Decoded], steps: Collection[str] | None = None
    ) -> list[Findings]:
        """`analyse` for several pictures. A GPU wants `hardware.batch` of them at a time."""
        import numpy as np

        from detector.colour import read_colour
        from detector.space import empty_thirds

        current = step_versions(self.engine, self.thorough)
        versions = {step: each for step, each in current.items() if steps is None or step in steps}
        pixels = [np.asarray(each.image) for each in decoded]
        colours = [read_colour(rgb) for rgb in pixels]
        if self.engine == "classic" and "people" in versions:
            from detector.classic import find_people

            begun = list(map(find_people, pixels, colours))
        elif versions.keys() - {"colour"}:
            begun = self._run_networks(decoded, pixels, [each.monochrome for each in colours], versions)
        else:
            begun = [Findings(*each.image.size) for each in decoded]

        finished = []
        for picture, rgb, colour, found in zip(decoded, pixels, colours, begun, strict=True):
            if "people" in versions:
                found = replace(found, space=empty_thirds(rgb, found))
            if "colour" in versions:
                found = replace(
                    found, monochrome=colour.monochrome, skin=colour.skin, fingerprint=colour.fingerprint
                )
            finished.append(scaled(replace(found, versions=versions), picture.width, picture.height))
        return finished

    def _run_networks(
        self,
        decoded: Sequence[Decoded],
        pixels: Sequence[NDArray[np.uint8]],
        monochrome: Sequence[bool],
        steps: Collection[str],
    ) -> list[Findings]:
        images = [each.image for each in decoded]
        looks = self._networks.looks(images)
        found = [Findings(*image.size) for image in images]
        if "people" in steps:
            boxed = self._networks.find_people(images, looks, monochrome, self.thorough)
            found = list(map(self._with_bodies, boxed, decoded, pixels, looks))
        if "embedding" in steps:
            found = [replace(each, embedding=look.embedding) for each, look in zip(found, looks, strict=True)]
        return found

    def _with_bodies(
        self, found: Findings, decoded: Decoded, rgb: NDArray[np.uint8], look: ImageFeatures
    ) -> Findings:
        from detector.assembly.neural import candidate_segments
        from detector.bodies import describe_people, sights_of

        sights = sights_of(rgb, found.people, self._body_network, decoded.height / decoded.image.height)
        if self._keep_segments:
            found = replace(found, candidate_segments=tuple(candidate_segments([*sights.values()])))
        return replace(found, people=describe_people(rgb, found.people, sights, look.features))

    @cached_property
    def _body_network(self) -> BodyNetwork:
        from detector.networks.body.network import BodyNetwork

        return BodyNetwork(self._threads, hardware=self.hardware)

    @cached_property
    def _networks(self) -> Networks:
        from detector.networks.engine import Networks
        from detector.networks.models import prepare

        return Networks(prepare(self._models, half=self.hardware.half), self._threads, self.hardware)
