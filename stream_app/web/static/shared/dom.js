// Builds the pages. Strings only ever become text nodes or attribute values, never markup.

/** An element, such as `el("span.chip.high", { title }, "text")`. Attributes are optional. */
export function el(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [key, value] of Object.entries(children.shift())) {
      if (value != null && value !== false) node.setAttribute(key, value === true ? "" : value);
    }
  }
  node.append(...present(children));
  return node;
}

const present = (nodes) => nodes.flat(Infinity).filter((node) => node != null && node !== false);

export const byId = (id) => document.getElementById(id);

/** Makes `nodes` the content of an element, changing only what differs, so focus and selection last. */
export function show(id, ...nodes) {
  patchChildren(byId(id), [...el("div", nodes).childNodes]);
}

function patchChildren(parent, wanted) {
  wanted.forEach((node, index) => {
    const old = parent.childNodes[index];
    if (!old) parent.append(node);
    else if (!old.cloneNode().isEqualNode(node.cloneNode())) old.replaceWith(node);
    else patchChildren(old, [...node.childNodes]);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}

export const empty = (text) => el("p.empty", text);

/** A horizontal bar, filled to a share from 0 to 1. */
export function bar(share, tone = "accent") {
  const fill = el(`span.${tone}`);
  fill.style.width = `${(100 * Math.min(Math.max(share, 0), 1)).toFixed(1)}%`;
  return el("span.bar", fill);
}

/** A large figure with its name and a remark. */
export function tile(name, figure, remark, tone = "plain") {
  return el("div.tile", el("h3", name), el(`strong.${tone}`, figure), el("small", remark));
}

export function table(headings, rows) {
  const head = el("thead", el("tr", headings.map((heading) => el("th", heading))));
  return el("table", head, el("tbody", rows.map((cells) => el("tr", cells.map((cell) => el("td", cell))))));
}
