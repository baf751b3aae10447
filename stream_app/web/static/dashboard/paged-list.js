// A list of which the page holds only a part, however long it is.

import { byId, el, empty, show } from "../shared/dom.js";
import { number } from "../shared/format.js";
import { ask } from "./api.js";

const PAGE_SIZE = 50;

export class PagedList {
  /** `name` is both the API's route and the element's id. */
  constructor(name, emptyText, onTurn) {
    Object.assign(this, { name, emptyText, offset: 0 });
    byId(`${name}-pages`).addEventListener("click", ({ target }) => {
      if (!target.matches("button")) return;
      this.offset = Number(target.value);
      byId(name).scrollTop = 0;
      onTurn();
    });
  }

  rewind() {
    this.offset = 0;
  }

  load(search) {
    this.search = search;
    return ask(this.name, { search, offset: this.offset, limit: PAGE_SIZE });
  }

  draw({ total, items }, drawItem) {
    if (!items.length) this.rewind();
    show(this.name, total ? items.map(drawItem) : empty(this.search ? "Nothing matches." : this.emptyText));
    const turn = (text, label, value) => el("button", { value, "aria-label": label, disabled: value < 0 || value >= total }, text);
    const pages = [
      `${number(this.offset + 1)}–${number(this.offset + items.length)} of ${number(total)}`,
      turn("‹", `Previous ${this.name}`, this.offset - PAGE_SIZE),
      turn("›", `Next ${this.name}`, this.offset + PAGE_SIZE),
    ];
    show(`${this.name}-pages`, total > PAGE_SIZE ? pages : total > 0 && number(total));
  }
}
