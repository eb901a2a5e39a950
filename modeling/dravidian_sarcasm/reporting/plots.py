"""Matplotlib helpers for reports. Plots contain no user text, which would need its script's fonts."""

import base64
from io import BytesIO

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure


def create_axes(title: str, x_label: str, y_label: str) -> Axes:
    """Return the only axes of a new figure that fits a phone screen."""
    axes = Figure(figsize=(4, 3.4)).add_axes((0.17, 0.15, 0.79, 0.75), xlabel=x_label, ylabel=y_label)
    axes.set_title(title, y=1)
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def encode_svg_data_uri(axes: Axes) -> str:
    """Return the figure of `axes` as a data URI. Equal figures give equal URIs."""
    svg = BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "report"}):
        axes.figure.savefig(svg, format="svg", metadata={"Date": None})  # type: ignore[union-attr]
    return "data:image/svg+xml;base64," + base64.b64encode(svg.getvalue()).decode()
