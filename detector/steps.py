"""The steps of an analysis, each declared once, and what a picture's stored versions of them mean."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import Literal, get_args

Engine = Literal["neural", "classic"]
ENGINES: tuple[Engine, ...] = get_args(Engine)
Device = Literal["auto", "cpu", "cuda"]
DEVICES: tuple[Device, ...] = get_args(Device)

Versions = Mapping[str, str | None]
"""The version of each step that a picture has been through. Names of no step are ignored."""


class Strength(IntEnum):
    """A weaker analysis never replaces a stronger one."""

    QUICK = 0
    CLASSIC = 1
    NEURAL = 2
    THOROUGH = 3


@dataclass(frozen=True)
class Step:
    """One way to do the step `name`. A plan takes the strongest way that it can afford."""

    name: str
    version: str
    """As `method/number`. Raise the number when a change alters the findings."""
    strength: Strength
    function: str
    """As `module:name`. It takes a `detector.work.Work` and returns its `found` with `gives` filled in."""
    gives: tuple[str, ...]
    """Fields of `Findings` and of `Person`."""
    needs: tuple[str, ...] = ()
    """The steps whose findings it reads. It is done again whenever they are."""
    networks: bool = False
    """Whether it runs the downloaded networks."""
    batched: bool = False
    """Its function takes a list and returns one, which a GPU does faster."""
    optional: bool = False
    """It runs only when asked for by name."""
    library: str | None = None
    """A module that it imports from the package's extra of the step's name."""


_BODIES = ("presence", "people", "candidates", "space", "candidate_segments")
_EMBEDDING = Step(
    "embedding",
    "siglip2/1",
    Strength.NEURAL,
    "detector.core_steps:embedding",
    gives=("embedding",),
    networks=True,
    batched=True,
)
_PEOPLE = Step(
    "people",
    "neural/3",
    Strength.NEURAL,
    "detector.people:find_people",
    gives=(*_BODIES, "objects", "faces", "face_presence"),
    networks=True,
    batched=True,
)

STEPS = (
    Step(
        "turn",
        "turn/1",
        Strength.NEURAL,
        "detector.turning:set_upright",
        gives=("turned",),
        networks=True,
        batched=True,
    ),
    Step(
        "colour",
        "colour/1",
        Strength.QUICK,
        "detector.core_steps:colour",
        gives=("monochrome", "skin", "fingerprint"),
    ),
    replace(_EMBEDDING, version="quick/1", strength=Strength.QUICK),
    _EMBEDDING,
    replace(
        _PEOPLE,
        version="quick/1",
        strength=Strength.QUICK,
        function="detector.quick:presence",
        gives=("presence",),
        batched=False,
    ),
    Step("people", "classic/1", Strength.CLASSIC, "detector.core_steps:classic_people", gives=_BODIES),
    _PEOPLE,
    replace(_PEOPLE, version=_PEOPLE.version.replace("neural", "thorough"), strength=Strength.THOROUGH),
    Step(
        "prominence",
        "prominence/1",
        Strength.CLASSIC,
        "detector.prominence:judge_prominence",
        gives=("people", "prominence", "sharpness"),
        needs=("people",),
    ),
    Step(
        "appearance",
        "appearance/1",
        Strength.NEURAL,
        "detector.appearance:describe_appearances",
        gives=("people", "colours", "appearances"),
        needs=("people",),
        networks=True,
    ),
    Step(
        "text",
        "rapidocr/1",
        Strength.QUICK,
        "detector.text:read",
        gives=("texts",),
        needs=("people",),
        optional=True,
        library="rapidocr",
    ),
)
"""In the order in which they run, and the ways to do one step from the weakest."""

OPTIONAL = tuple(step.name for step in STEPS if step.optional)
_SIDES = {Strength.QUICK: 400, Strength.THOROUGH: 1024}
_VECTORS = {"embedding", "appearances"}
_RETIRED = dict.fromkeys(("neural/2", "thorough/2"), (*_BODIES, "objects"))
"""What released versions gave, where that is less than their successors give."""


@dataclass(frozen=True)
class Plan:
    """The steps that a choice of options comes to."""

    strength: Strength = Strength.NEURAL
    optional: frozenset[str] = frozenset()

    @classmethod
    def of(
        cls, engine: Engine = "neural", *, quick: bool = False, thorough: bool = False, **optional: bool
    ) -> "Plan":
        if engine not in ENGINES:
            raise ValueError(f"There is no engine {engine!r}. Choose {' or '.join(map(repr, ENGINES))}.")
        if unknown := optional.keys() - OPTIONAL:
            raise TypeError(f"There is no option {min(unknown)!r}.")
        if engine == "classic" and (quick or thorough):
            raise ValueError("Only the neural engine has a quick or a thorough analysis.")
        if quick and thorough:
            raise ValueError("An analysis is quick or thorough, not both.")
        strength = Strength.QUICK if quick else Strength.THOROUGH if thorough else Strength[engine.upper()]
        return cls(strength, frozenset(name for name, wanted in optional.items() if wanted))

    @property
    def engine(self) -> Engine:
        return "classic" if self.strength is Strength.CLASSIC else "neural"

    @property
    def side(self) -> int:
        """At which to decode pictures."""
        return _SIDES.get(self.strength, 512)

    @cached_property
    def steps(self) -> Mapping[str, Step]:
        return {
            step.name: step
            for step in STEPS
            if step.strength <= self.strength
            and (self.engine == "neural" or not step.networks)
            and (step.name in self.optional or not step.optional)
        }

    @property
    def versions(self) -> dict[str, str]:
        return {name: step.version for name, step in self.steps.items()}

    def keeping(self, stored: Versions) -> "Plan":
        """The plan for one picture: what was asked for it before, thorough or optional, is kept up."""
        had = _declared(stored).values()
        strengths = [step.strength for step in had if self.strength >= Strength.NEURAL]
        optional = self.optional | {step.name for step in had if step.optional}
        return Plan(max([self.strength, *strengths]), optional)

    def stale(self, stored: Versions) -> frozenset[str]:
        """The steps that it must run on a picture."""
        had, due = _declared(stored), set[str]()
        for name, step in self.steps.items():
            is_outdone = name in had and had[name].strength > step.strength
            if not is_outdone and (stored.get(name) != step.version or due.intersection(step.needs)):
                due.add(name)
        return frozenset(due)

    def needs_networks(self, steps: Collection[str] | None = None) -> bool:
        return any(step.networks for name, step in self.steps.items() if steps is None or name in steps)


def given(stored: Versions) -> frozenset[str]:
    """The fields that were examined. Another version's vectors lie in another space, so they do not count."""
    fields = set[str]()
    for name, step in _declared(stored).items():
        version = str(stored[name])
        fields |= (
            set(step.gives) if version == step.version else {*_RETIRED.get(version, step.gives)} - _VECTORS
        )
    return frozenset(fields)


def strength(stored: Versions) -> Strength | None:
    """Of the strongest step that a picture has had, or None if nobody has looked for people in it."""
    return max(step.strength for step in _declared(stored).values()) if is_analysed(stored) else None


def is_analysed(stored: Versions) -> bool:
    return "presence" in given(stored)


def is_rough(stored: Versions) -> bool:
    """Whether a picture has had only the quick first look."""
    return strength(stored) is Strength.QUICK


def is_stale(stored: Versions) -> bool:
    """Whether an analysis by an earlier release would gain from a scan of its own strength."""
    own = strength(stored)
    return own is not None and bool(Plan(own).keeping(stored).stale(stored))


def _declared(stored: Versions) -> dict[str, Step]:
    """For each step, the declaration whose method made the stored version."""
    return {step.name: step for step in STEPS if _method(stored.get(step.name)) == _method(step.version)}


def _method(version: str | None) -> str:
    return (version or "").partition("/")[0]
