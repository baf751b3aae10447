// An incident, which unfolds to its evidence and its course.

import { contributorLists } from "./contributors.js";
import { el } from "./dom.js";
import { KIND_NAMES, duration, number, percent, seconds, when } from "./format.js";

// Which incidents the reader has unfolded, so that they stay so when they are drawn again.
const unfolded = new Set();
document.addEventListener(
  "toggle",
  ({ target }) => (target.open ? unfolded.add(target.dataset.key) : unfolded.delete(target.dataset.key)),
  true,
);

export const chip = (tone, text) => el(`span.chip.${tone}`, text);

/** `action` is shown at the top of the evidence. */
export function incidentDetails(incident, action) {
  const { opened, resolved, severity } = incident;
  const course = resolved ? `lasted ${duration(seconds(resolved) - seconds(opened))}` : chip("open", "Open");
  const heading = el(
    "summary",
    el("span.muted", when(opened)),
    chip(severity, [...new Set(incident.steps.map(({ kind }) => KIND_NAMES[kind]))].join(" → ")),
    el("span.name", incident.summary),
    el("span.muted", course),
  );
  const state = { "data-key": incident.incident, open: unfolded.has(incident.incident) };
  return el("details.incident", state, heading, el("div.evidence", action, evidence(incident)));
}

function evidence({ record, steps }) {
  const step = ({ time, state, severity, summary }) => el("li", el("span.muted", when(time)), chip(state === "resolved" ? "ok" : severity, state), summary);
  const facts = Object.entries(recordFacts(record)).filter(([, value]) => value);
  return [
    el("ol", steps.map(step)),
    el("dl", facts.map(([name, value]) => [el("dt", name), el("dd", value)])),
    record.contributors && contributorLists(record.contributors),
  ];
}

function recordFacts(record) {
  const { situation, expected, events, usual_events: usual, probability, search } = record;
  const filter = Object.entries(search?.filter ?? {}).map(([field, values]) => `; ${field}: ${values.join(", ")}`);
  return {
    Severity: record.severity + (record.historic ? " (historic: from before the first start)" : ""),
    Situation: situation != null && `${number(situation)}, with the threshold at ${number(record.threshold)}`,
    Expected: expected && `${number(expected.p50)} (${number(expected.p10)} to ${number(expected.p90)})`,
    // A surge's usual figure is of detections or of denied packets alone, and its summary says which.
    Events: events != null && number(events) + (record.sensor && usual != null ? `, usually ${number(usual)}` : ""),
    "Chance of a breach": record.kind !== "threshold" && probability != null && percent(probability),
    "Time to breach": record.seconds_to_breach > 0 && duration(record.seconds_to_breach),
    "New signatures": record.new_signatures.join("; "),
    "Clock offset": record.clock_offset_s != null && duration(record.clock_offset_s),
    "Likely time zone": record.likely_timezone,
    "Raw events": search && `${when(search.start)} to ${when(search.end)} UTC${filter.join("")}`,
  };
}
