// What made a situation value.

import { bar, el, empty } from "./dom.js";
import { percent, plural } from "./format.js";

const GROUPS = { sources: "Sources", targets: "Targets", ports: "Ports", signatures: "Signatures" };

export function contributorLists(contributors) {
  const groups = Object.entries(GROUPS).filter(([key]) => contributors[key].length);
  if (!groups.length) return empty("Nothing contributed to this window.");
  const list = ([key, name]) => el(`div.${key}`, el("h3", name), contributors[key].slice(0, 5).map(contributorRow));
  return [
    el("div.contributors", groups.map(list)),
    contributors.approximate && el("small", "The shares are approximate: there were too many to count each."),
  ];
}

function contributorRow({ value, events, share }) {
  const title = `${value}: ${plural(events, "event")}`;
  return el("div.contributor", { title }, el("span.name", value), el("span.muted", percent(share)), bar(share));
}
