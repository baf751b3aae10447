// The zone in the middle of the page: the chosen one, or else the worst.

import { contributorLists } from "../shared/contributors.js";
import { byId, el, empty, show } from "../shared/dom.js";
import { UNKNOWN, duration, number, percent, plural, ratio, seconds, when } from "../shared/format.js";
import { chip, incidentDetails } from "../shared/incident.js";
import { SituationChart } from "../shared/situation-chart.js";
import { caveat } from "./rows.js";

const situationChart = new SituationChart(byId("situation"));
let drawnChart = null;

export const chosenZone = () => new URLSearchParams(location.hash.slice(1)).get("zone");

export async function showZone(name, detail) {
  const mode = chosenZone() == null ? el("small", "Following the worst zone") : el("a", { href: "#" }, "Follow the worst zone");
  byId("situation").hidden = !detail;
  if (!detail) {
    show("zone-heading", el("h2.name", name == null ? "No zone to show" : `No recent forecast for ${name}`), mode);
    ["model", "contributors", "zone-incidents"].forEach((id) => show(id));
    return;
  }
  const { latest, incidents } = detail;
  const windowS = seconds(latest.window_end) - seconds(latest.window_start);
  show("zone-heading", zoneTitle(detail), mode);
  show("model", modelFacts(detail, windowS));
  show("contributors", el("header", el("h2", "What made the value"), el("small", windowFacts(latest))), contributorLists(latest.contributors));
  show("zone-incidents", incidents.length ? incidents.map((incident) => incidentDetails(incident)) : empty("None on record."));
  await drawChart(detail, windowS);
}

async function drawChart({ latest, history, incidents }, windowS) {
  const version = JSON.stringify([latest.id, incidents.map(({ steps }) => steps.at(-1).id)]);
  if (version === drawnChart) return;
  drawnChart = version;
  const { forecast, threshold, zone } = latest;
  await situationChart.draw({ history, forecast, threshold, incidents, windowS, bounded: true, view: zone });
}

function zoneTitle({ latest, behind }) {
  const doubt = caveat({ ...latest, behind });
  return el(
    "div.title",
    el("h2.name", latest.zone),
    !latest.missing && [el(`strong.${latest.level}`, latest.situation.toFixed(1)), chip(latest.level, latest.level)],
    doubt && chip("unknown", doubt),
  );
}

function windowFacts({ window_start: start, events, ignored, late }) {
  return [`${plural(events, "event")} from ${when(start)}`, ignored && `${number(ignored)} ignored`, late && `${number(late)} late`]
    .filter(Boolean)
    .join(" · ");
}

function modelFacts({ latest: { forecast, model }, accuracy }, windowS) {
  const fact = (name, value, title) => el("div", { title }, el("h3", name), el("b", value));
  const chance = forecast.length ? Math.max(...forecast.map((step) => step.p_breach)) : null;
  const state = model.warming_up ? "Warming up" : { ok: "OK" }[model.state] ?? model.state;
  const over = `One window ahead, over the ${plural(accuracy.scored, "window")} shown`;
  return [
    fact("Breach chance", percent(chance), `Of being at the threshold in the likeliest window of the next ${duration(forecast.length * windowS)}`),
    fact("Error vs last value", ratio(model.relative_error), "The recent error over that of repeating the last value; below 1 is better"),
    fact("Mean error", accuracy.error?.toFixed(1) ?? UNKNOWN, over),
    fact("In the 80% band", percent(accuracy.coverage), over),
    fact("Model", state),
  ];
}
