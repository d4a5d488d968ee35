"""How memories fade."""

import math
from dataclasses import replace
from datetime import timedelta

from plotly import graph_objects as go

from memconsole.core.decay import Fading
from memconsole.core.text import plural
from memconsole.health import ageing
from memconsole.store import figures
from memconsole.store.models import Memory, Space
from memconsole.web.charts.common import Chart, chart, line, link

SAMPLES = 120
# A curve is drawn until this long after it fades.
MARGIN = 1.15


def _threshold(fading: Fading) -> dict[str, object]:
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": fading.threshold, "y1": fading.threshold}
    label = {"text": "fades below this", "textposition": "end", "yanchor": "bottom"}
    return {"shapes": [{**rule, "line": {"dash": "dash", "width": 1}, "label": label}], "yaxis_range": [0, 1.03]}


def curves(space: Space, fading: Fading) -> Chart:
    kinds: dict[object, list[str]] = {}
    for kind, decay in fading.decays.items():
        kinds.setdefault(decay, []).append(kind)
    lives = {names[0]: fading.decays[names[0]].days_until(fading.threshold) for names in kinds.values()}
    longest = MARGIN * max(filter(None, lives.values()), default=365)
    ages = sorted({round(longest * step / SAMPLES) for step in range(SAMPLES + 1)})
    traces = [
        go.Scatter(
            name=", ".join(names),
            x=ages,
            y=[round(fading.decays[names[0]].strength(age), 3) for age in ages],
            mode="lines",
            customdata=[[link(space, "memories", only="fading", types=names)]] * len(ages),
            hovertemplate="%{y} on day %{x} unused<extra>%{fullData.name}</extra>",
        )
        for names in kinds.values()
    ]
    told = [
        f"{kind}s after {plural(math.ceil(days), 'day')}" if days else f"{kind}s never" for kind, days in lives.items()
    ]
    axis = {"xaxis_type": "linear", "xaxis_title": "days since last use"}
    return chart(
        "Decay curves", f"If unused, they fade: {', '.join(told)}.", traces, "strength", **axis, **_threshold(fading)
    )


def forecast(space: Space) -> Chart:
    points = figures.of(space, ageing.forecast)
    (today, now), in_a_year = points[0], points[0][0] + timedelta(days=365)
    then = min(count for day, count in points if day <= in_a_year)
    faded = plural(max(space.size - now, 0), "memory has", "memories have")
    finding = f"{faded} faded. If none were used, {now - then:,} more would in a year."
    trace = line(
        "Recallable",
        dict(points),
        lambda day: link(space, "memories", only="faded") if day == today else link(space, "memories", fades_by=day),
        line_shape="hv",
        fill="tozeroy",
    )
    return chart("Forecast", finding, [trace], "memories in ordinary recall")


def of_memory(memory: Memory, fading: Fading) -> Chart:
    life = memory.life
    if not (end := fading.fades_at(life)):
        why = f"It is protected ({memory.protection})" if memory.protection else "Its type has no decay"
        return Chart("Strength", f"{why}, so it does not fade.", None)
    last = life.used_at + MARGIN * (max(end, fading.now) - life.used_at)
    moments = [life.used_at + (last - life.used_at) * step / SAMPLES for step in range(SAMPLES + 1)]
    recalls = link(memory.space, "recall-log", memory=memory.id)
    traces = [
        go.Scatter(
            x=[moment.isoformat() for moment in shown],
            y=[round(replace(fading, now=moment).strength(life), 3) for moment in shown],
            customdata=[[recalls]] * len(shown),
            hovertemplate="%{y} on %{x|%e %b %Y}<extra></extra>",
            **style,
        )
        for shown, style in (
            (moments, {"name": "If unused", "mode": "lines"}),
            ([fading.now], {"name": "Now", "mode": "markers", "marker_size": 9, "cliponaxis": False}),
        )
    ]
    fate = "It faded" if end <= fading.now else "Unless it is used, it fades"
    finding = f"{fading.strength(life):.0%} now. {fate} on {end.day} {end:%b %Y}."
    return chart("Strength", finding, traces, "strength", **_threshold(fading))
