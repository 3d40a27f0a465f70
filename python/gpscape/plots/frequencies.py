"""How common phenotypes are, how robust for their size, and how often mutations lead to them."""

import numpy as np
from matplotlib.axes import Axes

from gpscape._core import InputError
from gpscape._runtime.arguments import checked
from gpscape._runtime.arrays import Phenotype
from gpscape.plots.style import BLUE, GREEN, ORANGE, axes, literal, words
from gpscape.structure.profiles import commonness, frequency_profile
from gpscape.structure.sampling import Sample
from gpscape.structure.survey import Survey

_MOST_POINTS = 20_000
_FEW_POINTS = 500


@checked
def rank_frequency(survey: Survey | Sample, *, ax: Axes | None = None) -> Axes:
    """The frequency of each phenotype against its rank, on logarithmic axes.

    Parameters
    ----------
    survey : Atlas, ShardedCensus, Counts or Sample
        A census, exact counts, or a sample.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on; by default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = gp.plots.rank_frequency(gp.census(gp.RoyalRoad(blocks=2, block_length=2)))
    >>> ax.lines[0].get_ydata().tolist()
    [0.5625, 0.375, 0.0625]
    """
    rows, ax = frequency_profile(survey), axes(ax)
    column = commonness(rows)
    ax.loglog(rows["rank"], rows[column], "o", color=BLUE, markersize=4)
    ax.set(xlabel="Rank", ylabel=words(column))
    return ax


@checked
def robustness_frequency(survey: Survey | Sample, *, ax: Axes | None = None) -> Axes:
    """Mean robustness against frequency, beside the two nulls of `gp.frequency_profile`.

    Parameters
    ----------
    survey : Atlas, ShardedCensus, Counts or Sample
        A census, exact counts, or a sample.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on; by default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = gp.plots.robustness_frequency(gp.census(gp.RoyalRoad(blocks=2, block_length=2)))
    >>> ax.lines[0].get_ydata().round(2).tolist()
    [0.67, 0.33, 0.0]
    """
    rows, ax = frequency_profile(survey), axes(ax)
    column = commonness(rows)
    ax.semilogx(rows[column], rows["mean_robustness"], "o", color=BLUE, markersize=4, label="This map")
    shuffled, random = "Null: labels shuffled among defined genotypes", "Null: robustness = frequency"
    if not rows["shuffled_robustness"].has_nulls():
        ax.plot(rows[column], rows["shuffled_robustness"], color=ORANGE, label=shuffled)
    ax.plot(rows[column], rows["random_robustness"], color=GREEN, linestyle="--", label=random)
    ax.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
    ax.tick_params(axis="x", which="minor", labelrotation=45, labelsize="small")
    ax.set(xlabel=words(column), ylabel="Mean robustness")
    return ax


@checked
def transition_probability(
    survey: Survey | Sample, *, phenotype: Phenotype | None = None, ax: Axes | None = None
) -> Axes:
    """The probability that a mutation gives another phenotype, against that phenotype's frequency.

    The two would be equal if genotypes drew their phenotypes at random (Schaper and Louis 2014). Steps that never
    happen have no place on logarithmic axes. Of over 20,000 steps, a fixed random choice is drawn.

    Parameters
    ----------
    survey : Atlas, ShardedCensus, Counts or Sample
        A census, exact counts, or a sample.
    phenotype : str or int, optional
        The source of the mutations; by default every phenotype.
    ax : matplotlib.axes.Axes, optional
        The axes to draw on; by default those of a new figure.

    Returns
    -------
    matplotlib.axes.Axes
        The axes that were drawn on.

    Examples
    --------
    >>> ax = gp.plots.transition_probability(gp.census(gp.RoyalRoad(blocks=2, block_length=2)), phenotype=1)
    >>> ax.lines[0].get_xydata().round(4).tolist()
    [[0.5625, 0.5], [0.0625, 0.1667]]
    """
    if isinstance(survey, Sample):
        network, totals = survey.drawn_network, survey.phenotypes["samples"].to_numpy()
    else:
        network, totals = survey.network, survey.mutations_of_phenotypes
    frequencies = survey.phenotypes["frequency"].to_numpy()
    probabilities = network.probabilities(totals)
    # In a vast space either may round to zero.
    is_shown = (network.sources != network.targets) & (probabilities > 0) & (frequencies > 0)[network.targets]
    if phenotype is not None:
        is_shown &= network.sources == network.position(phenotype)
    links = np.flatnonzero(is_shown)
    if not links.size:
        origin = "one phenotype" if phenotype is None else repr(phenotype)
        raise InputError(f"no mutation leads from {origin} to another phenotype, so there is nothing to plot")

    label = "Steps between phenotypes" if phenotype is None else f"Steps from {literal(phenotype)}"
    if links.size > _MOST_POINTS:
        label += f": {_MOST_POINTS:,} of {links.size:,}"
        links = np.random.default_rng(0).choice(links, _MOST_POINTS, replace=False)
    x, ax = frequencies[network.targets[links]], axes(ax)
    opacity = 0.8 if links.size <= _FEW_POINTS else 0.25
    ax.loglog(x, probabilities[links], "o", color=BLUE, markersize=4, markeredgewidth=0, alpha=opacity, label=label)
    ends = [x.min(), x.max()]
    ax.plot(ends, ends, color=GREEN, linestyle="--", label="Null: probability = frequency")
    ax.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1), borderaxespad=0)
    ax.tick_params(axis="x", which="minor", labelrotation=45, labelsize="small")
    ax.set(xlabel="Frequency of the target", ylabel="Probability of the step")
    return ax
