"""How memories fade."""

import math
from dataclasses import replace
from datetime import timedelta

from memconsole.core.decay import Decay, Fading
from memconsole.core.text import plural
from memconsole.health import ageing
from memconsole.store import figures
from memconsole.store.models import Memory, Space
from memconsole.web.charts.common import NAMED, Chart, line, link, marks, trace

SAMPLES = 120
# A curve is drawn until this long after it fades.
MARGIN = 1.15


def _threshold(fading: Fading) -> dict[str, object]:
    rule = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": fading.threshold, "y1": fading.threshold}
    label = {"text": "fades below this", "textposition": "end", "yanchor": "bottom"}
    return {"shapes": [{**rule, "line": {"dash": "dash", "width": 1}, "label": label}], "yaxis_range": [0, 1.03]}


def curves(space: Space, fading: Fading) -> Chart:
    kinds: dict[Decay, list[str]] = {}
    for kind, decay in fading.decays.items():
        kinds.setdefault(decay, []).append(kind)
    lives = {decay: decay.days_until(fading.threshold) for decay in kinds}
    longest = MARGIN * max(filter(None, lives.values()), default=365)
    ages = sorted({round(longest * step / SAMPLES) for step in range(SAMPLES + 1)})
    traces, told = [], []
    for decay, names in kinds.items():
        rows, days = link(space, "memories", only="fading", types=names), lives[decay]
        points = [(age, round(decay.strength(age), 3), rows) for age in ages]
        traces.append(trace(", ".join(names), points, f"%{{y}} on day %{{x}} unused{NAMED}", mode="lines"))
        told.append(f"{names[0]}s after {plural(math.ceil(days), 'day')}" if days else f"{names[0]}s never")
    layout = {"xaxis_type": "linear", "xaxis_title": "days since last use", **_threshold(fading)}
    return Chart("Decay curves", f"If unused, they fade: {', '.join(told)}.", traces, "strength", **layout)


def forecast(space: Space) -> Chart:
    points = figures.of(space, ageing.forecast)
    (today, now), in_a_year = points[0], points[0][0] + timedelta(days=365)
    then = min(count for day, count in points if day <= in_a_year)
    faded = plural(max(space.size - now, 0), "memory has", "memories have")
    finding = f"{faded} faded. If none were used, {now - then:,} more would in a year."
    rows = {day: link(space, "memories", fades_by=day) for day, _ in points}
    rows[today] = link(space, "memories", only="faded")
    recallable = line("Recallable", dict(points), rows.__getitem__, None, line_shape="hv", fill="tozeroy")
    return Chart("Forecast", finding, [recallable], "memories in ordinary recall")


def of_memory(memory: Memory, fading: Fading) -> Chart:
    life = memory.life
    if not (end := fading.fades_at(life)):
        why = f"It is protected ({memory.protection})" if memory.protection else "Its type has no decay"
        return Chart("Strength", f"{why}, so it does not fade.")
    last = life.used_at + MARGIN * (max(end, fading.now) - life.used_at)
    moments = [life.used_at + (last - life.used_at) * step / SAMPLES for step in range(SAMPLES + 1)]
    rows, hover = link(memory.space, "recall-log", memory=memory.id), "%{y} on %{x|%e %b %Y}<extra></extra>"
    *curve, now = ((at, round(replace(fading, now=at).strength(life), 3), rows) for at in (*moments, fading.now))
    traces = [trace("If unused", curve, hover, mode="lines"), trace("Now", [now], hover, **marks("circle", 9))]
    fate = "It faded" if end <= fading.now else "Unless it is used, it fades"
    finding = f"{fading.strength(life):.0%} now. {fate} on {end.day} {end:%b %Y}."
    return Chart("Strength", finding, traces, "strength", **_threshold(fading))
