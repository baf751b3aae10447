// What became of the input, and the notice that comes before all figures when they are doubtful.

import { el, table } from "../shared/dom.js";
import { number, plural } from "../shared/format.js";

export const section = (title, remark, ...content) =>
  el("section.panel", el("header", el("h2", title), el("small", remark)), content);

const isDoubtful = (summary) => summary.start == null || summary.warnings.length > 0;

export function inputNotice(summary) {
  if (!isDoubtful(summary)) return null;
  return el(
    "section.panel.notice",
    { role: "alert" },
    el("h2", summary.start == null ? "Nothing could be read" : "Read this before trusting the figures"),
    summary.warnings.map((warning) => el("p", warning)),
    rejections(summary),
  );
}

export function inputSection(summary) {
  const { lines, counted, ignored, rejected, events } = summary.accounting;
  const counts = table(["Lines", "Counted", "Ignored", "Rejected", "Events"], [[lines, counted, ignored, rejected, events].map(number)]);
  return section("Input", "Ignored lines are no event, or match an ignore rule", counts, !isDoubtful(summary) && rejections(summary));
}

function rejections({ accounting }) {
  const example = ({ origin, reason, raw }) => el("div.example", el("span.muted", `${origin}: `), reason, el("pre", raw));
  return accounting.rejections.map(({ cause, lines, examples }) => [
    el("h3", `${plural(lines, "line")} rejected: ${cause}`),
    examples.map(example),
  ]);
}
