"""Learning the Gaussians: by maximum likelihood first, then so that the right hypothesis wins."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from detector.silhouette.hypotheses import MISSING, hypothesise, measure_hypotheses
from detector.silhouette.model import VIEWS, Model
from detector.silhouette.similarity import log_goodness
from training.silhouette.examples import Example

Tables = dict[str, np.ndarray]

_RIVALS, _RIGHT = 10, 4  # The hypotheses of a shape that a round learns from.
_INCOMPLETE = 4.0  # What a right hypothesis loses, in log goodness, for a whole part that it leaves out.
_DAMAGED = -2.5  # The log goodness of a person without a head, which lies between the two thresholds.
_BATCH = 128
_RATE = 0.01
_PULL = 4e-3  # Towards the maximum likelihood estimate.
_ROUNDS = (3, 8)  # Epochs.


def fit_gaussian(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
    """The mean, whitening and log peak. The covariance is shrunk towards its diagonal."""
    covariance = np.cov(rows.T)
    covariance += np.diag(np.diag(covariance) * (0.03 + len(covariance) / len(rows)) + 1e-3)
    whitening = np.linalg.cholesky(np.linalg.inv(covariance))
    return rows.mean(axis=0), whitening, float(np.log(np.diag(whitening)).sum())


def as_tables(name: str, gaussians: list[tuple]) -> Tables:
    columns = zip(("mean", "whitening", "log_peak"), zip(*gaussians, strict=True), strict=True)
    return {f"{name}.{field}": np.array(values, dtype=np.float32) for field, values in columns}


def fit_contrast(name: str, measured: np.ndarray, wanted: np.ndarray) -> Tables:
    """A Gaussian of the wanted rows and one of the others, for `Model.log_ratio`."""
    return as_tables(name, [fit_gaussian(measured[wanted]), fit_gaussian(measured[~wanted])])


def fit_shortlists(people: list[Example]) -> Tables:
    """For each part, a Gaussian of the branches that are it and one of those that are not."""
    measured = np.vstack([person.measured for person in people])
    tables = {}
    for part in people[0].fits:
        fits = [person.fits[part] for person in people]
        good = np.concatenate([fit > max(0.1, 0.7 * fit.max(initial=0)) for fit in fits])
        tables |= fit_contrast(f"shortlist.{part}", measured, good)
    return tables


class _Factor:
    """One factor's Gaussians as they learn, in coordinates where the first estimate is a unit sphere."""

    def __init__(self, rows: np.ndarray, views: np.ndarray) -> None:
        self.mean, self.whitening, _ = fit_gaussian(rows)
        size, count = len(self.mean), len(VIEWS)
        white = self.whiten(rows)
        centres = [
            white[views == view].sum(axis=0) / (np.sum(views == view) + 10) for view in range(len(VIEWS))
        ]
        # Correlated factors count the same evidence several times, so they start out wide.
        self.first = np.tile(0.5 * np.eye(size + 1, size, dtype=np.float32), (count, 1, 1))
        self.first[:, -1] = -0.5 * np.array(centres)[:, :-1]
        self.matrix = self.first.copy()
        self.log_peak = np.full(count, size / 8 + 0.5, dtype=np.float32)
        self._moments = [np.zeros((2, *values.shape), np.float32) for values in (self.matrix, self.log_peak)]
        self._steps = 0

    def whiten(self, rows: np.ndarray) -> np.ndarray:
        return np.column_stack([(rows - self.mean) @ self.whitening, np.ones(len(rows))]).astype(np.float32)

    def forward(self, white: np.ndarray) -> np.ndarray:
        """The log density of each view's Gaussian, of shape (VIEWS, rows)."""
        self._white, self._errors = white, white @ self.matrix
        return self.log_peak[:, None] - np.einsum("gij,gij->gi", self._errors, self._errors) / 2

    def learn(self, slope: np.ndarray, rate: float) -> None:
        """One step of Adam, given the loss's slope in what `forward` last returned."""
        slope = slope.astype(np.float32)
        pull = _PULL * (self.matrix - self.first)
        slopes = pull - self._white.T @ (self._errors * slope[..., None]), slope.sum(axis=1)
        self._steps += 1
        for values, moments, slope, pace in zip(
            (self.matrix, self.log_peak), self._moments, slopes, (1, 5), strict=True
        ):
            moments[0] += 0.1 * (slope - moments[0])
            moments[1] += max(0.01, 1 / self._steps) * (slope**2 - moments[1])
            values -= pace * rate * moments[0] / (np.sqrt(moments[1]) + 1e-3)

    def gaussians(self) -> list[tuple]:
        whitenings = self.whitening @ self.matrix[:, :-1]
        return [
            (self.mean - np.linalg.solve(whitening.T, matrix[-1]), whitening, log_peak)
            for whitening, matrix, log_peak in zip(whitenings, self.matrix, self.log_peak, strict=True)
        ]


@dataclass(frozen=True)
class _Batch:
    """Each shape has _RIVALS + _RIGHT places for hypotheses."""

    factors: dict[str, tuple[sparse.csr_array, np.ndarray]]
    log_prior: np.ndarray
    """(shapes, places); -inf for an empty place."""
    merit: np.ndarray
    """(VIEWS, shapes, places): 0 for the best labelling, -inf for a wrong one."""
    person: np.ndarray
    damaged: np.ndarray
    weight: np.ndarray


def fit_goodness(shapes: list[Example], shortlists: Tables, rng: np.random.Generator) -> Tables:
    """The trunks', parts' and pairs' Gaussians.

    They start as the means and covariances of the rightly labelled people. Each round then collects every
    shape's best hypotheses, and moves the Gaussians so that a person's right labelling outweighs both the
    wrong ones and "no person", whose goodness is 1, and "no person" outweighs any labelling of clutter.
    """
    rows, views = defaultdict(list), defaultdict(list)
    for person in (each for each in shapes if each.joints):
        truth = person.truth()
        # Each labelling also stands for the coarser ones, in which the trunk covers the head or the legs.
        coarser = np.where(rng.random(2)[[0, 1, 1, 1, 1, 1]] < 0.5, MISSING, truth)
        labelled = measure_hypotheses(person.shape, person.measured, np.vstack([truth, coarser]))
        for name, factor in labelled.factors.items():
            rows[name].append(factor.measured)
            views[name] += [person.view] * len(factor.rows)
    factors = {name: _Factor(np.vstack(rows[name]), np.array(views[name])) for name in rows}

    def tables() -> Tables:
        return {k: v for name, each in factors.items() for k, v in as_tables(name, each.gaussians()).items()}

    for epochs in _ROUNDS:
        model = Model(shortlists | tables())
        groups = np.array_split(rng.permutation(len(shapes)), len(shapes) // _BATCH + 1)
        batches = [_collect([shapes[index] for index in group], model, factors) for group in groups]
        for epoch in range(epochs):
            for index in rng.permutation(len(batches)):
                _step(batches[index], factors, _RATE * (1 - epoch / epochs))
    return tables()


def _collect(shapes: list[Example], model: Model, factors: dict[str, _Factor]) -> _Batch:
    places = _RIVALS + _RIGHT
    log_prior = np.full((len(shapes), places), -np.inf)
    merit = np.full((len(VIEWS), *log_prior.shape), -np.inf)
    rows, measured = defaultdict(list), defaultdict(list)
    for number, example in enumerate(shapes):
        hypotheses = hypothesise(example.shape, example.measured, model)
        goodness = log_goodness(hypotheses, model).max(axis=0)
        kept = np.argsort(-goodness)[:places]
        if example.joints:
            quality = example.quality(hypotheses.branches)
            quality = _INCOMPLETE * (quality - quality.max())
            kept = np.unique(
                [*kept[:_RIVALS], *np.argsort(-goodness - quality)[: _RIGHT - 1], quality.argmax()]
            )
            merit[:, number, : len(kept)] = quality[kept]
            if example.view is not None:
                merit[1 - example.view, number] -= 2
        log_prior[number, : len(kept)] = np.log(hypotheses.person_given_hypothesis[kept])
        place = np.full(len(goodness), -1)
        place[kept] = number * places + np.arange(len(kept))
        for name, factor in hypotheses.factors.items():
            wanted = place[factor.rows] >= 0
            rows[name].append(place[factor.rows[wanted]])
            measured[name].append(factor.measured[wanted])

    def gather(name: str) -> tuple[sparse.csr_array, np.ndarray]:
        at = np.concatenate(rows[name])
        adding = sparse.csr_array((np.ones(len(at)), (np.arange(len(at)), at)), (len(at), log_prior.size))
        return adding, factors[name].whiten(np.vstack(measured[name]))

    used = {name: gather(name) for name in rows if any(map(len, rows[name]))}
    person, damaged, weight = np.array([(e.joints is not None, e.damaged, e.weight) for e in shapes]).T
    return _Batch(used, log_prior, merit, person > 0, damaged > 0, weight)


def _step(batch: _Batch, factors: dict[str, _Factor], rate: float) -> None:
    likelihood = sum(factors[name].forward(white) @ adding for name, (adding, white) in batch.factors.items())
    goodness = likelihood.reshape(batch.merit.shape) + batch.log_prior

    def shares(logs: np.ndarray, no_person: np.ndarray | float) -> np.ndarray:
        top = np.maximum(logs.max(axis=(0, 2)), no_person)
        values = np.exp(logs - top[:, None])
        return values / (values.sum(axis=(0, 2)) + np.exp(no_person - top))[:, None]

    slope = shares(goodness, np.where(batch.damaged, _DAMAGED, 0))
    wanted = shares(goodness + batch.merit, np.where(batch.person, -np.inf, 0))
    slope -= wanted * np.where(batch.damaged, 0.5, 1)[:, None]
    slope = (slope * batch.weight[:, None] / len(batch.weight)).reshape(len(VIEWS), -1)
    for name, (adding, _) in batch.factors.items():
        factors[name].learn((adding @ slope.T).T, rate)
