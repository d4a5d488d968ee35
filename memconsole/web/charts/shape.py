"""The mix of note shapes, beside the mix that agents recall."""

from typing import Any

from plotly import graph_objects as go

from memconsole.evaluation import statistics
from memconsole.store.models import Space
from memconsole.web.charts.common import Chart, chart, link, percent


def mix(space: Space, report: dict[str, Any]) -> Chart:
    notes, recalls = report["notes"], report["recalls"]
    traces = [
        go.Bar(
            name=unit.capitalize(),
            x=list(notes),
            y=[round(percent(counts[shape], sum(counts.values())), 1) for shape in notes],
            customdata=[[link(space, "shape", shape=shape) + "#notes", counts[shape]] for shape in notes],
            hovertemplate=f"%{{customdata[1]:,}} {unit} (%{{y}}%)<extra></extra>",
        )
        for unit, counts in (("notes", notes), ("recalls", recalls))
        if any(counts.values())
    ]
    finding = "No agent has recalled any of these notes yet."
    if any(recalls.values()):
        most = max(recalls, key=recalls.get)
        shares = [statistics.percent(counts[most], sum(counts.values())) for counts in (notes, recalls)]
        finding = f"{most.capitalize()} notes are {shares[0]} of the notes, and {shares[1]} of what agents recall."
    return chart("The mix", finding, traces, "percent", barmode="group", xaxis_type="category")
