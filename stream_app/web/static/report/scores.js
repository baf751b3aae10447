// The headline figures, and the tables that judge the alerts.

import { el, table, tile } from "../shared/dom.js";
import { KIND_NAMES, UNKNOWN, duration, number, percent, plural, ratio, when } from "../shared/format.js";
import { chip, incidentDetails } from "../shared/incident.js";
import { accuracyTable } from "./accuracy.js";
import { section } from "./input.js";

export function headlineTiles({ accuracy: [nearest], alerts, labels, zones }) {
  const relative = nearest?.error.last_value ? nearest.error.sitcast / nearest.error.last_value : null;
  const threats = zones.reduce((sum, zone) => sum + zone.incidents, 0);
  return [
    tile("Forecast error", ratio(relative), "of repeating the last value"),
    tile("Band coverage", percent(nearest?.coverage), "at one step; ideally 80%"),
    tile("Threat incidents", number(threats), `${number(alerts.threats_per_zone_day)} per zone-day`),
    tile("Warnings come true", percent(alerts.came_true_share), `${number(alerts.came_true)} of ${plural(alerts.forecasts, "forecast alert")}`),
    labels && [
      tile("Episodes caught", `${labels.caught} of ${labels.episodes}`, leadRemark(labels.median_lead_s)),
      tile("False alerts", number(labels.false_alerts), `${number(labels.false_per_zone_day)} per zone-day`),
    ],
  ];
}

const leadRemark = (leadS) => (leadS == null ? "no lead to measure" : `median lead ${duration(leadS)}`);

export function scoreSections(summary, health) {
  const { labels, thresholds, accuracy } = summary;
  const scrolling = (content) => el("div.scrolls", content);
  return [
    labels && section("Labelled episodes", "Lead is over the plain threshold", scrolling(episodeTable(labels))),
    thresholds.length > 0 && section("Other thresholds", "The same alert rules, with one threshold in every zone", thresholdTable(summary)),
    accuracy.length > 0 && section("Error by step", "Mean absolute error, over the same windows", scrolling(accuracyTable(summary))),
    health.length > 0 && section("Sensor health", "Latest first", scrolling(health.map((incident) => incidentDetails(incident)))),
  ];
}

function episodeTable({ details }) {
  const row = (episode) => [
    episode.label ?? UNKNOWN,
    episode.zone ?? "any",
    when(episode.start),
    episode.caught_at ? chip("ok", KIND_NAMES[episode.caught_by] ?? episode.caught_by) : chip("critical", "Missed"),
    when(episode.caught_at),
    when(episode.threshold_at),
    duration(episode.lead_s),
  ];
  return table(["Episode", "Zone", "Start", "Caught by", "Caught at", "At the threshold", "Lead"], details.map(row));
}

function thresholdTable({ thresholds, labels }) {
  const row = (score) => [
    [`${number(score.threshold)} `, score.current && chip("accent", "Current")],
    number(score.incidents),
    number(score.per_zone_day),
    ...(labels ? [`${number(score.caught)} of ${labels.episodes}`, number(score.false_per_zone_day)] : []),
  ];
  const judged = labels ? ["Episodes caught", "False per zone-day"] : [];
  return table(["Threshold", "Incidents", "Per zone-day", ...judged], thresholds.map(row));
}
