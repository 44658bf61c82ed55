// Functions against spaces. A clone stands under the space of `this`, or else of its first pointer.

const COLUMNS = ["global", "local", "private", "constant", "tagged", "fixed"];

class Grid {
  constructor(element, state) {
    Object.assign(this, { element, state, items: [] });
    this.rows = new Rows(element, (index) => this.draw(this.items[index]), (row, index) => {
      row.classList.toggle("chosen", state.items.includes(this.items[index]));
    });
    const heads = COLUMNS.map((name) => make("span", name === "fixed" ? "quiet" : name, name));
    heads.forEach((head, column) => { head.dataset.letter = "glpcd\u2022"[column]; });
    byId("columns").append(make("span", "", "Clones by space"), ...heads);
    byId("columns").title = "The space of this, or else of the first pointer that was inferred. " +
      "A function with none is fixed.";
  }

  show(items) {
    this.items = items;
    this.rows.clear(items.length);
    this.rows.fill();
  }

  draw(item) {
    const quiet = item.library || (item.clones && !item.parts.length);
    const name = make("span", quiet ? "quiet" : "", this.label(item));
    name.title = item.name;
    const cells = COLUMNS.map(() => []);
    // A struct that holds no pointer is the same in every space.
    for (const made of item.made.filter((made) => made.signature || made.members.length)) {
      const letters = this.lettersFor(made);
      cells[COLUMNS.indexOf(spaceOf(letters[0] ?? "") ?? "fixed")].push([made, letters]);
    }
    const role = item.kind === "class" ? "group" : item.member_of ? "member" : "";
    const drawn = cells.map((cell, column) => make("span", "", this.chips(cell, COLUMNS[column])));
    if (item.kind === "tagged pointer") drawn[4].append(make("span", "chip tagged", "d"));
    if (item.replaced.length && !item.made.length) {
      drawn[5].append(make("span", "quiet inline"));
      drawn[5].title = "No call of it is left in the output";
    }
    return make("div", `row line ${role}`, name, drawn);
  }

  label(item) {
    return [["class", "kernel"].includes(item.kind) && make("span", "quiet", `${item.kind} `), item.label];
  }

  lettersFor(made) {
    const pointers = slotsOf(made).filter((slot) => slot.spaces.length);
    return pointers.filter((slot) => made.members || slot.inferred || slot === made.this).map(lettersOf);
  }

  // Several clones in one cell share a chip, which steps through them.
  chips(cell, column) {
    if (!cell.length) return null;
    const at = cell.findIndex(([made]) => this.state.active.has(made.key));
    const letters = cell[0][1].map(shortOf).join("") || "\u2022";
    const text = cell.length > 1 ? `\u00d7${cell.length}` : letters;
    const chip = make("span", `chip ${column}${at < 0 ? "" : " active"}`, text);
    chip.dataset.keys = cell[(at + 1) % cell.length][0].key;
    chip.title = cell.slice(0, 20).map(([made]) => made.c_name).join("\n");
    return chip;
  }
}
