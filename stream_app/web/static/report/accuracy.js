// Error and coverage by step, beside the simple forecasters.

import { byId, table } from "../shared/dom.js";
import { duration, number, percent } from "../shared/format.js";
import { axis, colour, plot } from "../shared/plot.js";

const METHOD_TONES = { sitcast: "accent", last_value: "muted", seasonal: "high", ewma: "calm" };

function methodNames(summary) {
  return { sitcast: "Sitcast", last_value: "Last value", seasonal: `Seasonal (${duration(summary.season_s)})`, ewma: "EWMA" };
}

export async function drawAccuracy(summary) {
  const scores = summary.accuracy;
  byId("accuracy").hidden = !scores.length;
  if (!scores.length) return;
  const x = scores.map((score) => score.step);
  const curve = (name, tone, y) => ({ name, x, y, mode: "lines+markers", line: { color: colour(tone), width: tone === "accent" ? 3 : 1.5 } });
  const errors = Object.entries(methodNames(summary)).map(([method, name]) =>
    curve(name, METHOD_TONES[method], scores.map((score) => score.error[method])),
  );
  const ideal = { name: "Ideal", x, y: x.map(() => 0.8), mode: "lines", line: { color: colour("muted"), dash: "dash", width: 1 } };
  const layout = (yaxis) => ({
    hovermode: "x",
    xaxis: axis({ title: { text: "Windows ahead" }, dtick: Math.ceil(x.length / 12), fixedrange: true }),
    yaxis: axis({ fixedrange: true, ...yaxis }),
  });
  await plot(byId("error"), errors, layout({ rangemode: "tozero" }));
  const coverage = curve("Sitcast", "accent", scores.map((score) => score.coverage));
  await plot(byId("coverage"), [coverage, ideal], layout({ range: [0, 1.03], tickformat: ".0%" }));
}

export function accuracyTable(summary) {
  const names = methodNames(summary);
  const row = ({ step, scored, error, coverage }) => [
    duration(step * summary.window_s),
    ...Object.keys(names).map((method) => number(error[method])),
    percent(coverage),
    number(scored),
  ];
  return table(["Ahead", ...Object.values(names), "Coverage", "Forecasts"], summary.accuracy.map(row));
}
