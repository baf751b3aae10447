// Keeps the page in step with the server.

import { byId } from "../shared/dom.js";
import { ask } from "./api.js";
import { PagedList } from "./paged-list.js";
import { incidentCard, sensorRow, zoneRow } from "./rows.js";
import { showServerLost, showStatus } from "./status.js";
import { chosenZone, showZone } from "./zone.js";

const REFRESH_MS = 1000;

let [timer, round] = [null, 0];

const lists = [
  new PagedList("zones", "No zones yet.", refresh),
  new PagedList("incidents", "No open incidents.", refresh),
  new PagedList("sensors", "No sensor has reported yet.", refresh),
];

async function load() {
  const search = byId("search").value.trim();
  const [status, zones, incidents, sensors] = await Promise.all([ask("status"), ...lists.map((list) => list.load(search))]);
  const name = chosenZone() ?? zones.items[0]?.zone;
  return { status, zones, incidents, sensors, name, detail: name == null ? null : await ask("zone", { name }) };
}

async function draw({ status, zones, incidents, sensors, name, detail }) {
  showStatus(status);
  lists[0].draw(zones, (zone) => zoneRow(zone, zone.zone === name));
  lists[1].draw(incidents, incidentCard);
  lists[2].draw(sensors, sensorRow);
  await showZone(name, detail);
}

async function refresh() {
  clearTimeout(timer);
  const own = ++round;
  const loaded = await load().catch(() => null);
  if (own !== round) return; // The reader has asked for something else meanwhile.
  timer = setTimeout(refresh, REFRESH_MS);
  if (!loaded) showServerLost();
  // Not in the middle of a click or a drag, which would be lost.
  else if (!document.querySelector("main:active")) await draw(loaded);
}

byId("search").addEventListener("input", () => {
  lists.forEach((list) => list.rewind());
  refresh();
});
byId("span").addEventListener("change", refresh);
addEventListener("hashchange", refresh);
refresh();
