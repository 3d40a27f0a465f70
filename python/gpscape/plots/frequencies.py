"""How common phenotypes are, and how robust for their size."""

from matplotlib.axes import Axes

from gpscape.plots.style import BLUE, ORANGE, axes
from gpscape.structure import frequency_profile
from gpscape.survey import Survey


def rank_frequency(survey: Survey, *, ax: Axes | None = None) -> Axes:
    rows, ax = frequency_profile(survey), axes(ax)
    ax.loglog(rows["rank"], rows["frequency"], "o", color=BLUE, markersize=4)
    ax.set(xlabel="Rank", ylabel="Frequency")
    return ax


def robustness_frequency(survey: Survey, *, ax: Axes | None = None) -> Axes:
    """Mean robustness against frequency, beside that of shuffled labels."""
    rows, ax = frequency_profile(survey), axes(ax)
    ax.semilogx(rows["frequency"], rows["mean_robustness"], "o", color=BLUE, markersize=4, label="This map")
    ax.plot(rows["frequency"], rows["shuffled_robustness"], color=ORANGE, label="Labels shuffled")
    ax.legend(frameon=False)
    ax.set(xlabel="Frequency", ylabel="Mean robustness")
    return ax
