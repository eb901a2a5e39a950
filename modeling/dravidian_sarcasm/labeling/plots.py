"""The plots of the labelling report, as SVG data URIs by title."""

from collections.abc import Sequence

import numpy as np
from matplotlib import dates
from matplotlib.ticker import EngFormatter, FuncFormatter, MaxNLocator

from dravidian_sarcasm.labeling.counts import compute_wilson_interval
from dravidian_sarcasm.labeling.periods import Period
from dravidian_sarcasm.reporting.plots import create_axes, encode_svg_data_uri

PERIOD_DAYS = {"day": 1, "week": 7, "month": 30}
SARCASTIC_COLOR, COUNT_COLOR = "#d9690f", "#4a86c8"
MAX_TICKS = 4


def plot_periods(period: str, periods: Sequence[Period]) -> dict[str, str]:
    """Plot the sarcastic share, with its interval, and the number of labelled comments in each period."""
    periods = [each for each in periods if each.start and each.counts.labeled]
    if not periods:
        return {}
    starts = dates.date2num([each.start for each in periods])
    sarcastic, labeled = np.array([(each.counts.sarcastic, each.counts.labeled) for each in periods]).T
    line_width = float(np.clip(150 * PERIOD_DAYS[period] / (np.ptp(starts) + PERIOD_DAYS[period]), 0.3, 14))
    share_axes = create_axes(f"Sarcastic share by {period}", "bars: 95% interval", "")
    bounds = compute_wilson_interval(sarcastic, labeled)
    share_axes.vlines(starts, *bounds, color=SARCASTIC_COLOR, alpha=0.25, linewidth=line_width)
    marker_size = np.clip(line_width, 2, 5)
    share_axes.plot(starts, sarcastic / labeled, "o", color=SARCASTIC_COLOR, ms=marker_size, clip_on=False)
    share_axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    share_axes.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
    count_axes = create_axes(f"Labelled comments by {period}", "", "")
    count_axes.vlines(starts, 0, labeled, color=COUNT_COLOR, linewidth=line_width)
    count_axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    count_axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    # Ticks are at periods that have comments, far enough apart for their labels.
    tick_indices = [0]
    for index, start in enumerate(starts):
        if start - starts[tick_indices[-1]] > np.ptp(starts) / (MAX_TICKS - 0.5):
            tick_indices.append(index)
    margin = 0.12 * np.ptp(starts) + PERIOD_DAYS[period] / 2
    for axes in (share_axes, count_axes):
        axes.set_xticks(starts[tick_indices], [periods[index].name for index in tick_indices], fontsize=8)
        axes.set(xlim=(starts[0] - margin, starts[-1] + margin), ylim=(0, None))
    return {axes.get_title(): encode_svg_data_uri(axes) for axes in (share_axes, count_axes)}
