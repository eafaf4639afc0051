"""The ratios as bars, each with its floor."""

from pathlib import Path

from benchmarks.openstack import comparison
from benchmarks.printing import number
from skerry.core.fields import Json

_MET, _MISSED = "#2a7f9e", "#d9822b"


def draw(results: Json, path: Path) -> None:
    import matplotlib  # Only this benchmark installs it.
    from matplotlib.figure import Figure

    measures = list(comparison.measures(results))
    ratios, floors = [each.ratio(results) for each in measures], [each.floor for each in measures]
    places = range(len(measures))
    figure = Figure(figsize=(9, 4.6), layout="constrained")
    axes = figure.subplots()
    colours = [_MET if a >= b else _MISSED for a, b in zip(ratios, floors, strict=True)]
    axes.barh(places, [ratio - 1 for ratio in ratios], left=1, height=0.65, color=colours)
    axes.scatter(floors, places, marker="|", s=260, color="black", label="Floor", zorder=3)
    for place, ratio, floor in zip(places, ratios, floors, strict=True):
        axes.text(max(ratio, floor) * 1.06, place, number(ratio), va="center")
    axes.set_yticks(places, [each.title.replace("`", "") for each in measures])
    axes.invert_yaxis()
    axes.set_xscale("log")
    axes.set_xlim(min(1, *ratios), max(*ratios, *floors) * 1.6)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.set_xlabel("Times better than OpenStack (logarithmic)")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    # The same figures give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "skerry", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
