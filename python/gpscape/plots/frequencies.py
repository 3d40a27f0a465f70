"""How common phenotypes are, and how robust for their size."""

from matplotlib.axes import Axes

from gpscape.plots.style import BLUE, ORANGE, axes, words
from gpscape.structure import commonness, frequency_profile
from gpscape.survey import Survey


def rank_frequency(survey: Survey, *, ax: Axes | None = None) -> Axes:
    rows, ax = frequency_profile(survey), axes(ax)
    column = commonness(rows)
    ax.loglog(rows["rank"], rows[column], "o", color=BLUE, markersize=4)
    ax.set(xlabel="Rank", ylabel=words(column))
    return ax


def robustness_frequency(survey: Survey, *, ax: Axes | None = None) -> Axes:
    """Mean robustness against frequency, beside that of shuffled labels."""
    rows, ax = frequency_profile(survey), axes(ax)
    column = commonness(rows)
    ax.semilogx(rows[column], rows["mean_robustness"], "o", color=BLUE, markersize=4, label="This map")
    ax.plot(rows[column], rows["shuffled_robustness"], color=ORANGE, label="Labels shuffled")
    ax.legend(frameon=False)
    ax.tick_params(axis="x", which="minor", labelrotation=45, labelsize="small")
    ax.set(xlabel=words(column), ylabel="Mean robustness")
    return ax
