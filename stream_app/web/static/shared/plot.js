// The look of every chart. Plotly reads markup in its labels, so log text must never be handed to it.

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/** A colour of the style sheet, with an opacity from 0 to 1. */
export const faint = (name, opacity) => colour(name) + Math.round(255 * opacity).toString(16).padStart(2, "0");

export function axis(options) {
  return { gridcolor: colour("grid"), linecolor: colour("line"), zeroline: false, automargin: true, ...options };
}

export function plot(node, traces, layout) {
  const look = {
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { family: getComputedStyle(node).fontFamily, size: 12, color: colour("muted") },
    margin: { l: 40, r: 12, t: 30, b: 36 },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    hoverlabel: { bgcolor: colour("raised"), bordercolor: colour("line"), font: { color: colour("text") } },
  };
  const options = { displayModeBar: false, responsive: true, showTips: false, doubleClick: false };
  return Plotly.react(node, traces, { ...look, ...layout }, options);
}
