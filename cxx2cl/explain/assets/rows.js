// A scrolling list of equal rows that draws only those near the view, so its length costs nothing.

const ROW = 20;
const BLOCK = 10;

class Rows {
  // `draw(index)` makes a row's element. `paint(element, index)` brings its state up to date.
  constructor(element, draw, paint) {
    Object.assign(this, { element, draw, paint, count: 0, blocks: new Map() });
    this.sheet = element.appendChild(make("div", "sheet"));
    this.onDrawn = () => {};
    element.addEventListener("scroll", () => this.fill(), { passive: true });
    new ResizeObserver(() => this.fill()).observe(element);
  }

  // The caller fills the list again, once it has scrolled to where it wants.
  clear(count = this.count) {
    this.count = count;
    this.blocks.clear();
    this.sheet.replaceChildren();
    this.sheet.style.height = `${count * ROW}px`;
  }

  get first() { return Math.ceil(this.element.scrollTop / ROW); }
  get pageful() { return Math.max(1, Math.floor(this.element.clientHeight / ROW)); }

  fill() {
    const from = Math.max(0, Math.floor(this.first / BLOCK) - 1);
    const to = Math.floor((this.first + this.pageful) / BLOCK) + 1;
    const selection = getSelection();
    const all = this.isAllSelected;
    const selected = (block) => !all && !selection.isCollapsed && selection.containsNode(block, true);
    for (const [number, block] of this.blocks) {
      if ((number < from || number > to) && !selected(block)) {
        block.remove();
        this.blocks.delete(number);
      }
    }
    for (let number = from; number <= to && number * BLOCK < this.count; number++) {
      if (!this.blocks.has(number)) this.addBlock(number);
    }
    if (all) this.selectAll();
    this.onDrawn();
  }

  // The selection then stands for the rows that are not drawn, too.
  selectAll() { getSelection().selectAllChildren(this.sheet); }

  get isAllSelected() {
    const { anchorNode, focusNode, isCollapsed } = getSelection();
    return anchorNode === this.sheet && focusNode === this.sheet && !isCollapsed;
  }

  addBlock(number) {
    const block = make("div", "block");
    block.style.top = `${number * BLOCK * ROW}px`;
    for (let index = number * BLOCK; index < Math.min(this.count, (number + 1) * BLOCK); index++) {
      const row = block.appendChild(this.draw(index));
      row.dataset.row = index;
      this.paint(row, index);
    }
    // Blocks stay in order, so that a selection across them copies in order.
    const next = Math.min(...[...this.blocks.keys()].filter((other) => other > number));
    this.sheet.insertBefore(block, this.blocks.get(next) ?? null);
    this.blocks.set(number, block);
  }

  drawn() { return [...this.blocks.values()].flatMap((block) => [...block.children]); }

  repaint() { for (const row of this.drawn()) this.paint(row, Number(row.dataset.row)); }

  shows(index) {
    const top = index * ROW - this.element.scrollTop;
    return top >= 0 && top + ROW <= this.element.clientHeight;
  }

  // A row next to the view is scrolled to its edge, and a far one to near its top.
  reveal(index, last = index) {
    if (this.shows(index) && this.shows(last)) return;
    const { element } = this;
    const spare = Math.max(0, this.pageful - (last - index + 1));
    if (index === last && this.shows(index - 1)) {
      element.scrollTop = (index + 1) * ROW - element.clientHeight;
    } else {
      const above = index === last && this.shows(index + 1) ? 0 : Math.floor(spare / 3);
      element.scrollTop = (index - above) * ROW;
    }
    this.fill();
  }

  drawnAt(index) { return this.sheet.querySelector(`[data-row="${index}"]`); }

  indexAt(element) {
    const row = element.closest(".row");
    return row && this.sheet.contains(row) ? Number(row.dataset.row) : null;
  }

  // Where a key moves a cursor that is at `index`, or null if it is no such key.
  moved(key, index) {
    const steps = {
      ArrowDown: 1, j: 1, ArrowUp: -1, k: -1,
      PageDown: this.pageful, PageUp: -this.pageful, End: Infinity, Home: -Infinity,
    };
    if (!Object.hasOwn(steps, key) || !this.count) return null;
    return Math.max(0, Math.min(this.count - 1, (index ?? this.first - 1) + steps[key]));
  }
}
