"""A model that predicts a network's fitness from its behavior: its outputs on a few inputs.

It is Gaussian process regression (Rasmussen and Williams 2006). Comparing networks by behavior, as
Stork et al. (2019) do, and not by weights, lets networks of any wiring inform it.
"""

from __future__ import annotations

import functools

import numpy as np

from neat_k2.encoding.genes import Floats, Ints

# The variances of luck that are tried, as multiples of the variance that behavior explains.
NOISES = (0.001, 0.004, 0.015, 0.06, 0.25, 1.0, 4.0, 16.0)


class FitnessModel:
    """Fitted to recent evaluations, each with its age in generations."""

    def __init__(
        self,
        behaviors: Floats,
        merits: Floats,
        ages: Ints,
        last_noise: float,
        reach: float,
        level_variance: float,
    ) -> None:
        self._origin = behaviors.mean(axis=0)
        self._points = behaviors - self._origin
        self._norms = np.einsum("ij,ij->i", self._points, self._points)
        siblings = 2 * self._points[ages == 0].var(axis=0).sum()
        self._width = reach**2 * siblings + 2e-4 * self._norms.mean() + 1e-12
        covariance = self._likeness(self._points)
        covariance += np.where(ages[:, None] == ages, 1 + level_variance, 1.0)
        targets = _utilities(merits)
        fit = functools.cache(functools.partial(_fit, covariance, targets))
        # Go from the last variance to likelier neighbours: once, if old evaluations set that one.
        self.noise = last_noise
        for _ in range(1 if ages.any() else len(NOISES)):
            place = NOISES.index(self.noise)
            self.noise = max(NOISES[max(place - 1, 0) : place + 2], key=lambda each: fit(each)[0])
        self._alphas = fit(self.noise)[1]

    def predict(self, behaviors: Floats) -> Floats:
        """The expected utility of each behavior: higher is fitter."""
        merits: Floats = self._likeness(behaviors - self._origin) @ self._alphas
        return merits

    def slope(self, behavior: Floats) -> Floats:
        """The gradient of the prediction at one behavior."""
        point = behavior - self._origin
        pulls = self._likeness(point[None])[0] * self._alphas
        gradient: Floats = 2 / self._width * (pulls @ self._points - pulls.sum() * point)
        return gradient

    def _likeness(self, points: Floats) -> Floats:
        """exp(−|a − b|² / width) for each pair, in place, as these arrays are large."""
        likeness: Floats = points @ self._points.T
        likeness -= np.einsum("ij,ij->i", points, points)[:, None] / 2
        likeness -= self._norms / 2
        likeness *= 2 / self._width
        return np.exp(likeness, out=likeness)


def _utilities(merits: Floats) -> Floats:
    """Ranks, stretched at the top, with mean 0 and spread 1. No one huge penalty can sway them."""
    ordered = np.sort(merits)
    below = (np.searchsorted(ordered, merits) + np.searchsorted(ordered, merits, "right")) / 2
    utilities: Floats = -np.log1p(-below / len(merits))
    utilities -= utilities.mean()
    return utilities / max(utilities.std(), 1e-9)


def _fit(covariance: Floats, targets: Floats, noise: float) -> tuple[float, Floats]:
    """The log likelihood of this much luck, at the best overall scale, and the model's weights."""
    from scipy.linalg import cho_factor, cho_solve

    noisy = covariance.copy()
    noisy.flat[:: len(noisy) + 1] += noise
    factor = cho_factor(noisy.T, lower=True, overwrite_a=True, check_finite=False)
    alphas = cho_solve(factor, targets, check_finite=False)
    misfit = len(targets) / 2 * np.log(alphas @ targets + 1e-12)
    return -misfit - np.log(np.diag(factor[0])).sum(), alphas
