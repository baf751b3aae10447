// The zone in the middle of the page: the chosen one, or else the worst.

import { contributorLists } from "../shared/contributors.js";
import { byId, el, empty, show } from "../shared/dom.js";
import { UNKNOWN, number, percent, plural, ratio, seconds, when } from "../shared/format.js";
import { chip, incidentDetails } from "../shared/incident.js";
import { SituationChart } from "../shared/situation-chart.js";
import { caveat } from "./rows.js";

const RECENT_HORIZONS = 8;
const LEAST_RECENT_WINDOWS = 48;

const situationChart = new SituationChart(byId("situation"));
let drawnChart = null;

export const chosenZone = () => new URLSearchParams(location.hash.slice(1)).get("zone");

export async function showZone(name, detail) {
  show("following", chosenZone() == null ? "Following the worst zone" : el("a", { href: "#" }, "Follow the worst zone"));
  byId("situation").hidden = !detail;
  if (!detail) {
    show("zone-heading", el("h2.name", name == null ? "No zone to show" : `No recent forecast for ${name}`));
    ["model", "contributors", "zone-incidents"].forEach((id) => show(id));
    return;
  }
  const { latest, incidents } = detail;
  const windowS = seconds(latest.window_end) - seconds(latest.window_start);
  show("zone-heading", zoneTitle(detail));
  show("model", modelFacts(detail));
  show("contributors", el("header", el("h2", "What made the value"), el("small", windowFacts(latest))), contributorLists(latest.contributors));
  show("zone-incidents", incidents.length ? incidents.map((incident) => incidentDetails(incident)) : empty("None on record."));
  await drawChart(detail, windowS);
}

async function drawChart({ latest, history, incidents }, windowS) {
  const span = document.querySelector("#span :checked").value;
  const version = JSON.stringify([span, latest.id, incidents.map(({ steps }) => steps.at(-1).id)]);
  if (version === drawnChart) return;
  drawnChart = version;
  const { forecast, threshold, zone } = latest;
  const lastWindows = span === "recent" ? Math.max(RECENT_HORIZONS * forecast.length, LEAST_RECENT_WINDOWS) : Infinity;
  await situationChart.draw({ history, forecast, threshold, incidents, windowS, lastWindows, bounded: true, view: span + zone });
}

function zoneTitle({ latest, behind }) {
  const doubt = caveat({ ...latest, behind });
  return [
    el("h2.name", latest.zone),
    !latest.missing && [el(`strong.${latest.level}`, latest.situation.toFixed(1)), chip(latest.level, latest.level)],
    doubt && chip("unknown", doubt),
  ];
}

function windowFacts({ window_start: start, events, ignored, late }) {
  return [`${plural(events, "event")} from ${when(start)}`, ignored && `${number(ignored)} ignored`, late && `${number(late)} late`]
    .filter(Boolean)
    .join(" · ");
}

function modelFacts({ latest: { forecast, model }, accuracy }) {
  const fact = (name, value, title) => el("div", { title }, el("h3", name), el("b", value));
  const [likeliest] = [...forecast].sort((a, b) => b.p_breach - a.p_breach);
  const chance = likeliest?.p_breach >= 0.005 ? `${percent(likeliest.p_breach)} at ${when(likeliest.window_start).slice(11)}` : "None";
  const state = model.warming_up ? "Warming up" : { ok: "OK" }[model.state] ?? model.state;
  const over = `One window ahead, over the last ${plural(accuracy.scored, "window")}`;
  return [
    fact("Likeliest breach", chance, "The window ahead with the highest chance of being at the threshold"),
    fact("Error vs last value", ratio(model.relative_error), "The recent error over that of repeating the last value; below 1 is better"),
    fact("Mean error", accuracy.error?.toFixed(1) ?? UNKNOWN, over),
    fact("In the 80% band", percent(accuracy.coverage), over),
    fact("Model", state),
  ];
}
