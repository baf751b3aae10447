// The layers of the situation chart.

import { fullTime, seconds } from "./format.js";
import { colour, faint } from "./plot.js";

export const SEVERITIES = ["low", "medium", "high", "critical"];

/** Runs of points that have `field` and no gap longer than `gapS`. A line is not drawn across a gap. */
function unbroken(points, field, gapS) {
  const runs = [];
  let last = null;
  for (const point of points) {
    const known = point[field] != null;
    if (known && (!last || point.time - last.time > gapS)) runs.push([]);
    if (known) runs.at(-1).push(point);
    last = known ? point : null;
  }
  return runs;
}

/** One trace for many paths, each a list of [time, y]. */
function paths(list, style) {
  const joined = list.flatMap((path) => [...path, [null, null]]);
  const x = joined.map(([time]) => (time == null ? null : fullTime(time)));
  return { x, y: joined.map(([, y]) => y), mode: "lines", hoverinfo: "skip", ...style };
}

const along = (run, field) => run.map((point) => [point.time, point[field]]);

function band(runs, name, fillcolor) {
  const outlines = runs.map((run) => [...along(run, "p90"), ...along(run, "p10").reverse()]);
  return paths(outlines, { name, fill: "toself", fillcolor, line: { width: 0 } });
}

export function historyTraces(points, gapS) {
  const runs = unbroken(points, "situation", gapS).map((run) => along(run, "situation"));
  const line = { color: colour("accent"), width: points.length > 600 ? 1 : 1.8 };
  const lone = { mode: "markers", marker: { color: line.color, size: 4 }, showlegend: false };
  return [
    band(unbroken(points, "p50", gapS), "Expected (80%)", faint("accent", 0.2)),
    paths(runs, { name: "Situation", line, legendrank: 1 }),
    paths(runs.filter((run) => run.length === 1), lone),
  ];
}

/** The forecast, opening from the last value. */
export function fanTraces(last, steps) {
  const value = last?.situation;
  const fan = value == null ? steps : [{ time: last.time, p10: value, p50: value, p90: value }, ...steps];
  return [
    band([fan], "Forecast (80%)", faint("forecast", 0.3)),
    paths([along(fan, "p50")], { showlegend: false, line: { color: colour("forecast"), width: 2.2 } }),
  ];
}

export function thresholdTrace(threshold, [from, to]) {
  const line = { color: colour("critical"), width: 1.2, dash: "dash" };
  return paths([[[from, threshold], [to, threshold]]], { name: "Threshold", line });
}

/** Upright stripes over the chart's whole height, on an axis of their own. */
export function spanTrace(spans, tone, style) {
  const boxes = spans.map(({ from, to }) => [[from, 0], [from, 1], [to, 1], [to, 0]]);
  return paths(boxes, { yaxis: "y2", fill: "toself", fillcolor: faint(tone, 0.13), line: { width: 0 }, ...style });
}

/** When an incident was in force. An alert bears the end of its window, and the chart has the starts. */
export function incidentSpan(incident, windowS, lastS) {
  const to = incident.resolved ? seconds(incident.resolved) - windowS : lastS;
  return { from: seconds(incident.opened) - windowS, to, incident };
}

export function incidentTraces(spans) {
  return SEVERITIES.flatMap((severity) => {
    const own = spans.filter((span) => span.incident.severity === severity);
    const marker = { symbol: "triangle-down", size: 10, color: colour(severity) };
    const flags = { name: `Incident, ${severity}`, yaxis: "y2", mode: "markers", marker, legendrank: 2000 };
    if (!own.length) return [];
    return [spanTrace(own, severity, { showlegend: false }), paths(own.map((span) => [[span.from, 0.98]]), flags)];
  });
}
