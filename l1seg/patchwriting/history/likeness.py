"""How like its author's earlier essays an essay is, with the class as impostors.

The earlier essays' residuals add up to a profile. Every classmate's essay is scored against that
profile too, and likeness is how many standard deviations the essay scores above theirs. Another
writer's essay scores about 0, and the author's own about 3.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from l1seg.arrays import Array
from l1seg.patchwriting.history.cohort import Placed
from l1seg.patchwriting.history.habits import Habits

# The mean likeness of honest essays, by how much text there is. docs/history.md has the method.
_USUAL_LIKENESS, _USUAL_WORDS = 2.95, 750  # with two earlier essays
_PER_LOG_ESSAYS, _MOST_ESSAYS = 0.35, 4
_PER_LOG_WORDS, _MOST_WORDS = 1.15, 900
_PER_LOG_CLASS, _USUAL_CLASS = 0.08, 30
MARGIN = 2.5
"""Under 2% of honest essays fall this far below the mean."""

_MOST_DIFFERENCES = 4
_LEAST_USES = 4  # A habit used less often is not worth naming.
_LEAST_RATIO = 1.25


def likeness(essay: Placed, earlier: Sequence[Placed]) -> float:
    """How far above its class an essay scores against the profile of the earlier ones."""
    profile = np.asarray(sum(each.cohort.residual(each) for each in earlier))
    impostors = essay.cohort.scores(profile, essay.peers)
    return float((essay.cohort.residual(essay) @ profile - impostors.mean()) / impostors.std())


def expected_likeness(words: int, earlier_words: Sequence[int], classmates: int) -> float:
    """The mean likeness of honest essays, with this much text to go on."""
    length = np.sqrt(min(words, _MOST_WORDS) * np.minimum(earlier_words, _MOST_WORDS).mean())
    return float(
        _USUAL_LIKENESS
        + _PER_LOG_ESSAYS * np.log(min(len(earlier_words), _MOST_ESSAYS) / 2)
        + _PER_LOG_WORDS * np.log(length / _USUAL_WORDS)
        + _PER_LOG_CLASS * np.log(classmates / _USUAL_CLASS)
    )


def differences(essay: Placed, earlier: Sequence[Placed]) -> list[str]:
    """The plainest habits that changed more than the change of task explains, as sentences."""
    before = sum((each.habits.named for each in earlier), Counter[str]())
    names = sorted(before | essay.habits.named)
    now, class_now = _rates([essay.habits], names)[0], _class_rates(essay, names)
    then = _rates([each.habits for each in earlier], names)
    class_then = [np.sqrt(_class_rates(each, names)).mean(axis=0) for each in earlier]
    change = np.sqrt(now) - np.sqrt(then).mean(axis=0)
    task_change = np.sqrt(class_now).mean(axis=0) - np.mean(class_then, axis=0)
    surprise = np.sign(change) * (change - task_change) / (np.sqrt(class_now).std(axis=0) + 0.3)

    usual = then.mean(axis=0)
    higher, lower = np.maximum(now, usual), np.minimum(now, usual)
    is_plain = (higher * essay.habits.words >= 1000 * _LEAST_USES) & (higher > _LEAST_RATIO * lower)
    ranked = [name for name in np.argsort(-surprise, kind="stable") if is_plain[name]]
    return [
        f"{names[name]}: {now[name]:.0f} in 1,000 words here, {usual[name]:.0f} in the earlier "
        f"essays, and {class_now[:, name].mean():.0f} in the class."
        for name in ranked[:_MOST_DIFFERENCES]
        if surprise[name] > 0
    ]


def _class_rates(essay: Placed, names: list[str]) -> Array:
    return _rates([essay.cohort.essays[row] for row in essay.peers], names)


def _rates(essays: Sequence[Habits], names: list[str]) -> Array:
    """Uses in 1,000 words, shape (essays, names)."""
    return np.array([[1000 * each.named[name] / each.words for name in names] for each in essays])
