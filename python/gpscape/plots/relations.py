"""One measure against another (Hu et al. 2012, Figs. 5, 7, 10 and 11)."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from gpscape.fits import Fit
from gpscape.plots.style import BLUE, ORANGE, axes, literal


def fitted_line(fit: Fit, low: float, high: float, *, ax: Axes | None = None) -> Axes:
    """Adds a fit from `low` to `high`, on the scales that make it straight."""
    ax, exponent = axes(ax), f"exponent {fit.slope:.2f}, " if fit.kind == "power" else ""
    ax.plot([low, high], fit([low, high]), color=ORANGE, label=f"{exponent}R² = {fit.r2:.3f}")
    log_x, log_y = fit.logarithms
    ax.set(xscale="log" if log_x else "linear", yscale="log" if log_y else "linear")
    if ax.get_title():
        ax.legend(frameon=False)
    else:
        ax.legend(frameon=False, loc="lower right", bbox_to_anchor=(1, 1), borderaxespad=0)
    return ax


def relation(
    x: ArrayLike,
    y: ArrayLike,
    *,
    xlabel: str = "",
    ylabel: str = "",
    errors: ArrayLike | None = None,
    fit: Fit | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Points, with error bars and a line from `gp.fit` if given."""
    ax, x = axes(ax), np.asarray(x, float)
    ax.errorbar(x, y, errors, fmt="o", color=BLUE, markersize=4.5, alpha=0.75, elinewidth=1)
    ax.set(xlabel=literal(xlabel), ylabel=literal(ylabel))
    return fitted_line(fit, x.min(), x.max(), ax=ax) if fit else ax
