// Whether the data is fresh, and the counts for the whole network.

import { el, show, tile } from "../shared/dom.js";
import { duration, number, plural, when } from "../shared/format.js";

const LEVELS = ["critical", "high", "moderate", "low", "calm"];
const GRAVEST_FIRST = ["critical", "high", "medium", "low"];

// A state with a warning greys the page, so that old data cannot pass for the present.
const STATES = {
  live: { name: "Live", tone: "ok" },
  replaying: { name: "Replaying history", tone: "forecast" },
  delayed: { name: "Delayed", tone: "medium" },
  loading: { name: "Loading", tone: "accent", warning: () => "Reading the topics. What is shown is not complete yet." },
  waiting: { name: "Waiting", tone: "medium", warning: () => "No forecast has been published yet. The first comes when a worker closes a window." },
  stale: {
    name: "Stale",
    tone: "high",
    warning: (status) => `Nothing is arriving. The last window ended ${duration(status.age_s)} ago. Check the workers and the sensors.`,
  },
  broker_lost: { name: "Broker lost", tone: "critical", warning: (status) => `What is shown is not current. ${status.broker_problem}` },
  server_lost: { name: "Server lost", tone: "critical", warning: () => "The dashboard's server does not answer, so what is shown is not current. Trying again." },
};

let lastStatus = {};

function showFreshness(status) {
  const { name, tone, warning } = STATES[status.state];
  const age = status.state === "delayed" ? `, ${duration(status.age_s)} ago` : "";
  const time = status.window_end && el("span.muted", "up to ", el("time", when(status.window_end)), ` UTC${age}`);
  show("freshness", time, el(`span.state.${tone}`, name));
  show("banner", warning && el(`p.${tone}`, warning(status)));
  document.body.classList.toggle("outdated", Boolean(warning));
  document.title = warning ? `${name} · Sitcast` : "Sitcast";
}

export const showServerLost = () => showFreshness({ ...lastStatus, state: "server_lost" });

export function showStatus(status) {
  lastStatus = status;
  showFreshness(status);
  show("deployment", status.name !== "sitcast" && status.name, status.unreadable > 0 && el("span.chip.medium", `${plural(status.unreadable, "unreadable record")} skipped`));
  show("totals", totalTiles(status));
}

function totalTiles(status) {
  const severities = GRAVEST_FIRST.filter((severity) => status.open_threats[severity]);
  const threats = severities.reduce((sum, severity) => sum + status.open_threats[severity], 0);
  const bySeverity = severities.map((severity) => `${number(status.open_threats[severity])} ${severity}`).join(", ");
  const counted = (name, count, remark, tone) => tile(name, number(count), remark, count ? tone : "plain");
  return [
    counted("At the threshold", status.at_threshold, `of ${plural(status.zones, "zone")}`, "critical"),
    counted("Breach forecast", status.heading_for_threshold, "zones likely to reach it", "forecast"),
    counted("Open threats", threats, bySeverity || "none", severities[0]),
    counted("Sensor faults", status.sensors_troubled, `of ${plural(status.sensors, "sensor")}`, "high"),
    levelTile(status),
  ];
}

function levelTile({ levels, zones_behind: behind, zones_missing: missing }) {
  const parts = [...LEVELS.map((level) => [level, level, levels[level] ?? 0]), ["unknown", "no data", behind + missing]];
  const stripe = ([tone, , count]) => {
    const node = el(`span.${tone}`);
    node.style.flexGrow = count;
    return count > 0 && node;
  };
  const key = ([tone, name, count]) => el("small", el(`b.${count ? tone : "unknown"}`, number(count)), ` ${name}`);
  return el("div.tile.levels", el("h3", "Zones by level"), el("div.stripes", parts.map(stripe)), el("div.key", parts.map(key)));
}
