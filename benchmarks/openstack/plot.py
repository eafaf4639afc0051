"""The ratios as bars, each with its spread and its floor."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median

from benchmarks.openstack.comparison import Measure
from benchmarks.openstack.measuring import Figures
from benchmarks.printing import number

_MET, _MISSED = "#2a7f9e", "#d9822b"


def draw(results: Mapping[str, Figures], measures: Sequence[Measure], path: Path) -> None:
    import matplotlib  # Only this benchmark installs it.
    from matplotlib.figure import Figure

    rounds, floors = [each.ratios(results) for each in measures], [each.floor for each in measures]
    lowest, ratios, highest = ([pick(each) for each in rounds] for pick in (min, median, max))
    places = range(len(measures))
    figure = Figure(figsize=(9, 4.6), layout="constrained")
    axes = figure.subplots()
    colours = [_MET if a >= b else _MISSED for a, b in zip(ratios, floors, strict=True)]
    axes.barh(places, [ratio - 1 for ratio in ratios], left=1, height=0.65, color=colours)
    axes.hlines(places, lowest, highest, color="dimgray", label="Lowest to highest")
    axes.scatter(floors, places, marker="|", s=260, color="black", label="Floor", zorder=3)
    for place, ratio, most, floor in zip(places, ratios, highest, floors, strict=True):
        axes.text(max(most, floor) * 1.06, place, number(ratio), va="center")
    axes.set_yticks(places, [each.title.replace("`", "") for each in measures])
    axes.invert_yaxis()
    axes.set_xscale("log")
    axes.set_xlim(min(1, *lowest), max(*highest, *floors) * 1.6)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.set_xlabel("Times better than OpenStack (logarithmic)")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    # The same figures give the same file.
    with matplotlib.rc_context({"svg.hashsalt": "skerry", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})
