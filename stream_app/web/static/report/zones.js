// The table of zones, and the chart and incidents of the chosen one.

import { contributorLists } from "../shared/contributors.js";
import { byId, el, empty, show, table } from "../shared/dom.js";
import { number, percent, ratio, seconds, when } from "../shared/format.js";
import { incidentDetails } from "../shared/incident.js";
import { SituationChart } from "../shared/situation-chart.js";
import { section } from "./input.js";

const LISTED_ZONES = 100;
const LISTED_INCIDENTS = 300;
const WINDOWS_AROUND_INCIDENT = 24;

async function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

export class ZoneBrowser {
  constructor(summary, details) {
    Object.assign(this, { summary, details, chart: new SituationChart(byId("situation")), views: 0 });
    const onButton = (id, act) => byId(id).addEventListener("click", ({ target }) => target.matches("button") && act(Number(target.value)));
    onButton("zones", (index) => this.select(index).then(() => byId("zone-name").scrollIntoView()));
    onButton("zone-incidents", (index) => this.zoomTo(this.detail.incidents[index]));
    byId("search").addEventListener("input", () => this.list());
  }

  async select(index) {
    this.detail = await unpack(this.details[index]);
    this.zone = this.summary.zones[index];
    const { thinned_by: thinnedBy, threshold, peak, incidents } = this.detail;
    const thinning = thinnedBy > 1 ? `The lowest and highest of every ${thinnedBy} windows. ` : "";
    show("zone-name", `Situation in ${this.zone.zone}`);
    show("chart-note", `Threshold ${number(threshold)}. ${thinning}Drag to zoom, double-click to go back.`);
    show("zone-incidents", incidentList(incidents, this.zone.incidents));
    const explained = peak && this.summary.source !== "series";
    show("peak", explained && section("What made the peak", `${when(peak.time)} UTC`, contributorLists(peak.contributors)));
    this.list();
    await this.draw();
  }

  zoomTo({ opened, resolved }) {
    const margin = WINDOWS_AROUND_INCIDENT * this.summary.window_s;
    return this.draw([seconds(opened) - margin, seconds(resolved ?? this.summary.end) + margin]);
  }

  draw(zoom) {
    const episodes = (this.summary.labels?.details ?? [])
      .filter(({ zone }) => zone == null || zone === this.zone.zone)
      .map(({ start, end, label }) => ({ from: seconds(start), to: seconds(end), label }));
    const [windowS, bounded] = [this.summary.window_s, this.summary.source !== "series"];
    return this.chart.draw({ ...this.detail, thinnedBy: this.detail.thinned_by, episodes, windowS, bounded, zoom, view: ++this.views });
  }

  list() {
    const wanted = byId("search").value.toLowerCase();
    const found = [...this.summary.zones.entries()].filter(([, { zone }]) => zone.toLowerCase().includes(wanted));
    const row = ([index, zone]) => [
      el("button.link", { value: index, "aria-current": zone === this.zone && "true" }, zone.zone),
      ...[zone.incidents, zone.peak, zone.threshold, zone.events, zone.windows].map(number),
      ratio(zone.relative_error),
      percent(zone.coverage),
    ];
    const headings = ["Zone", "Incidents", "Peak", "Threshold", "Events", "Windows", "Error vs last value", "Coverage, all steps"];
    const rest = found.length - LISTED_ZONES;
    show("zones", table(headings, found.slice(0, LISTED_ZONES).map(row)), rest > 0 && empty(`${number(rest)} more: search to find them.`));
  }
}

/** The report of a very large run holds fewer incidents than its summary `counted`. */
function incidentList(incidents, counted) {
  if (!incidents.length && !counted) return empty("No incidents in this zone.");
  const entry = (incident, index) => incidentDetails(incident, el("button", { value: index }, "Zoom the chart to it"));
  const rest = Math.max(incidents.length, counted) - Math.min(incidents.length, LISTED_INCIDENTS);
  return el("div.scrolls", incidents.slice(0, LISTED_INCIDENTS).map(entry), rest > 0 && empty(`${number(rest)} earlier ones are in alerts.jsonl.`));
}
