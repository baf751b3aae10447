// The entries of the three lists.

import { el } from "../shared/dom.js";
import { KIND_NAMES, UNKNOWN, number, when } from "../shared/format.js";
import { chip } from "../shared/incident.js";

const SVG = "http://www.w3.org/2000/svg";

const zoneLink = (zone) => `#${new URLSearchParams({ zone })}`;

/** A small line from 0 to `top`, broken where a value is null. */
function sparkline(values, top, tone) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS(SVG, tag));
  const move = (value, i) => (value == null ? "" : `${values[i - 1] == null ? "M" : "L"}${i} ${(100 - (100 * value) / top).toFixed(0)}`);
  path.setAttribute("d", values.map(move).join(""));
  svg.setAttribute("viewBox", `0 0 ${Math.max(values.length - 1, 1)} 100`);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("class", `sparkline ${tone}`);
  svg.append(path);
  return svg;
}

/** Why a zone's value cannot be taken as it stands. */
export function caveat({ behind, missing, maintenance }) {
  if (behind) return "Not reporting";
  if (missing) return "No data";
  return maintenance ? "Maintenance" : null;
}

export function zoneRow(zone, selected) {
  const { incident } = zone;
  const tone = zone.behind || zone.missing ? "unknown" : zone.level;
  const outlook = zone.zone === "all" ? "the whole network" : `forecast up to ${zone.forecast_peak?.toFixed(0) ?? UNKNOWN}`;
  const remark = [
    incident && chip(incident.severity, KIND_NAMES[incident.kind]),
    caveat(zone) ? chip("unknown", caveat(zone)) : !incident && el("small", outlook),
  ];
  return el(
    "a.row.zone",
    { href: zoneLink(zone.zone), "aria-current": selected && "true" },
    el("div.name", el("div.name", { title: zone.zone }, zone.zone), remark),
    sparkline(zone.trend, 100, tone),
    el(`strong.${tone}`, { title: zone.level }, zone.missing ? UNKNOWN : Math.floor(zone.situation)),
  );
}

export function incidentCard({ zone, sensor, kind, severity, summary, opened, record }) {
  return el(
    `${sensor ? "div" : "a"}.card.${severity}`,
    { href: !sensor && zoneLink(zone) },
    el("header", el("b.name", sensor ?? zone), record.historic && chip("unknown", "Historic"), chip(severity, `${severity} · ${KIND_NAMES[kind]}`)),
    el("p", { title: summary }, summary),
    el("small", `since ${when(opened)}`, record.time !== opened && `, as of ${when(record.time).slice(11)}`),
  );
}

export function sensorRow({ sensor, health, summary, last_heard: lastHeard, trend }) {
  const events = trend.at(-1);
  const [tone, word] = { ok: ["ok", "OK"], quiet: ["unknown", "Quiet"] }[health] ?? ["high", KIND_NAMES[health]];
  const remark = events ? `${number(events)} in the last window` : `last heard ${when(lastHeard)}`;
  return el(
    "div.row.sensor",
    { title: summary ?? sensor },
    el("div.name", el("div.name", sensor), el("small", remark)),
    sparkline(trend, Math.max(...trend, 1), health === "ok" ? "unknown" : tone),
    chip(tone, word),
  );
}
