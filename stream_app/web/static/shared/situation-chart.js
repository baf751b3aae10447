// A zone's history with its bands, forecast, threshold and incidents.

import { el } from "./dom.js";
import { KIND_NAMES, clock, fullTime, number, percent, seconds } from "./format.js";
import { axis, colour, plot } from "./plot.js";
import { fanTraces, historyTraces, incidentSpan, incidentTraces, spanTrace, thresholdTrace } from "./situation-traces.js";

export class SituationChart {
  constructor(container) {
    this.node = el("div.plot");
    this.tip = el("div.tip", { hidden: true });
    container.append(this.node, this.tip);
    new ResizeObserver(() => this.node.data && container.offsetWidth && Plotly.Plots.resize(this.node)).observe(container);
  }

  /**
   * `bounded` fixes the scale at 0 to 100, `episodes` are labelled spans, and `lastWindows` limits the past shown.
   * A zoom, whether the reader's or the time range `zoom`, lasts until `view` changes.
   */
  async draw({ history, forecast, threshold, incidents, windowS, bounded, view, ...options }) {
    const { thinnedBy = 1, episodes = [], lastWindows = Infinity, zoom } = options;
    const points = history.time.map((_, i) => Object.fromEntries(Object.keys(history).map((key) => [key, history[key][i]])));
    const steps = forecast.map((step) => ({ ...step, time: seconds(step.window_start) }));
    const all = [...points, ...steps];
    const whole = [Math.max(all[0].time, points.at(-1).time - lastWindows * windowS), all.at(-1).time];
    const spans = incidents.map((incident) => incidentSpan(incident, windowS, points.at(-1).time));
    if (view !== this.shown?.view) this.zoom = zoom?.map(fullTime);
    this.shown = { all, spans, episodes, view, range: whole.map(fullTime) };
    const traces = [
      ...(episodes.length ? [spanTrace(episodes, "muted", { name: "Labelled episode", legendrank: 3000 })] : []),
      ...incidentTraces(spans.filter((span) => span.to >= whole[0])),
      ...historyTraces(points, (2 * thinnedBy - 1) * windowS),
      ...fanTraces(points.at(-1), steps),
      ...(bounded || isNear(threshold, points) ? [thresholdTrace(threshold, whole)] : []),
      hoverTrace(all),
    ];
    const first = !this.node.data;
    await plot(this.node, traces, situationLayout(this.zoom ?? this.shown.range, bounded));
    if (first) this.listen();
  }

  listen() {
    this.node.on("plotly_relayout", (change) => {
      if ("xaxis.range[0]" in change || "xaxis.range[1]" in change) this.zoom = [...this.node.layout.xaxis.range];
    });
    this.node.on("plotly_doubleclick", () => {
      this.zoom = null;
      Plotly.relayout(this.node, { "xaxis.range": [...this.shown.range] });
    });
    this.node.on("plotly_hover", (hover) => this.explain(hover));
    this.node.on("plotly_unhover", () => (this.tip.hidden = true));
  }

  explain({ points: [{ pointIndex }], event }) {
    const point = this.shown.all[pointIndex];
    const during = ({ from, to }) => from <= point.time && point.time <= to;
    const lines = [
      ...pointLines(point),
      ...this.shown.spans.filter(during).map(({ incident }) => `${KIND_NAMES[incident.kind]}: ${incident.summary}`),
      ...this.shown.episodes.filter(during).map(({ label }) => `Labelled: ${label ?? "episode"}`),
    ];
    this.tip.replaceChildren(el("b", `${clock(point.time)} UTC`), ...lines.map((line) => el("div", line)));
    const box = this.node.getBoundingClientRect();
    this.tip.classList.toggle("right", event.clientX < box.left + box.width / 2);
    this.tip.hidden = false;
  }
}

/** A series on another scale would be flattened by a threshold far from it. */
function isNear(threshold, points) {
  const values = points.map((point) => point.situation).filter((value) => value != null);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return threshold >= least - (most - least) && threshold <= most + (most - least);
}

/** Unseen points for the pointer to find, so that the tooltip can be our own. */
function hoverTrace(all) {
  const [x, y] = [all.map((point) => fullTime(point.time)), all.map(() => 0.5)];
  return { x, y, yaxis: "y2", mode: "lines", line: { width: 0 }, hoverinfo: "none", showlegend: false };
}

function pointLines(point) {
  const expected = `${number(point.p50)} (${number(point.p10)} to ${number(point.p90)})`;
  if ("p_breach" in point) return [`Forecast ${expected}`, `Chance of the threshold ${percent(point.p_breach)}`];
  return [
    point.situation == null ? "No data" : `Situation ${number(point.situation)}`,
    ...(point.p50 == null ? [] : [`Expected ${expected}`]),
    ...(point.events ? [`Events ${number(point.events)}`] : []),
  ];
}

function situationLayout(range, bounded) {
  const spike = { showspikes: true, spikemode: "across", spikethickness: -1, spikedash: "solid", spikecolor: colour("muted") };
  return {
    hovermode: "x",
    hoverdistance: -1,
    showlegend: true,
    xaxis: axis({ type: "date", range: [...range], ...spike }),
    yaxis: axis({ fixedrange: true, ...(bounded ? { range: [-1, 104], dtick: 20 } : { autorange: true }) }),
    yaxis2: { overlaying: "y", range: [0, 1], visible: false, fixedrange: true },
  };
}
