// Draws the report from the data in its own file.

import { byId, show } from "../shared/dom.js";
import { duration, when } from "../shared/format.js";
import { drawAccuracy } from "./accuracy.js";
import { inputNotice, inputSection } from "./input.js";
import { headlineTiles, scoreSections } from "./scores.js";
import { ZoneBrowser } from "./zones.js";

const NAMED_INPUTS = 4;

function describeRun({ inputs, start, end, window_s: windowS, horizon }) {
  const others = inputs.length > NAMED_INPUTS ? ` and ${inputs.length - NAMED_INPUTS} more` : "";
  const names = inputs.slice(0, NAMED_INPUTS).join(", ") + others;
  if (!start) return names;
  const pace = `windows of ${duration(windowS)}, forecast ${duration(horizon * windowS)} ahead`;
  return `${names} · ${when(start)} to ${when(end)} UTC · ${pace}`;
}

async function drawReport({ summary, details, health }) {
  show("run", describeRun(summary));
  show("notice", inputNotice(summary));
  show("input", inputSection(summary));
  if (!summary.zones.length) return;
  byId("results").hidden = false;
  show("headline", headlineTiles(summary));
  show("scores", scoreSections(summary, health));
  await new ZoneBrowser(summary, details).select(0);
  await drawAccuracy(summary);
}

await drawReport(JSON.parse(byId("data").textContent));
