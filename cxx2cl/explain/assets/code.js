// One side of the page. A row is a list of pieces: text, [text, kind] or [text, kind, marks].
// A mark is [the C name where it holds, the letters of its spaces, the C name that it leads to].

const LONGEST_ROW = 2000; // pieces; the rest of a row is plain text

const textOf = (pieces) => pieces.map((p) => (typeof p === "string" ? p : p[0])).join("");

class Code {
  // `files` lists the rows that hold a file's name, as [row, name].
  constructor(element, lines, files, state) {
    Object.assign(this, { element, lines, files, state, cursor: null });
    this.hot = new Set();
    this.chosen = new Set();
    this.active = new Set();
    this.rows = new Rows(element, (index) => this.draw(index), (row, index) => this.paint(row, index));
    this.rows.clear(lines.length);
    // So that the side keeps its scroll position when its long rows are not drawn.
    const widest = lines.reduce((most, pieces) => Math.max(most, textOf(pieces).length), 0);
    element.style.setProperty("--widest", `${widest + 10}ch`);
  }

  fileAt(index) { return this.files.findLast(([row]) => row <= index) ?? [-1, ""]; }

  draw(index) {
    const [heading, name] = this.fileAt(index);
    if (index === heading) return make("div", "row file", name);
    const pieces = this.lines[index];
    const drawn = pieces.slice(0, LONGEST_ROW).map((piece) => drawPiece(piece, this.state.active));
    const row = make("div", "row", drawn, textOf(pieces.slice(LONGEST_ROW)));
    row.dataset.line = index - heading;
    return row;
  }

  paint(row, index) {
    for (const state of ["hot", "chosen", "active"]) row.classList.toggle(state, this[state].has(index));
    row.classList.toggle("cursor", index === this.cursor);
  }

  matching(query) {
    this.texts ??= this.lines.map((pieces) => textOf(pieces).toLowerCase());
    return this.texts.flatMap((text, index) => (text.includes(query) ? [index] : []));
  }

  revealMatch(index, query) {
    const row = this.element.querySelector(`[data-row="${index}"]`);
    const at = row?.textContent.toLowerCase().indexOf(query) ?? -1;
    if (at < 0 || at + query.length > row.textContent.length) return;
    const range = new Range();
    range.setStart(...nodeAt(row, at));
    range.setEnd(...nodeAt(row, at + query.length));
    const right = range.getBoundingClientRect().right - row.getBoundingClientRect().left;
    this.element.scrollLeft = Math.max(0, right + 2 * ROW - this.element.clientWidth);
  }

  // The ranges of the drawn rows that match. One may run across pieces.
  *ranges(query) {
    for (const row of this.rows.drawn()) {
      const text = row.textContent.toLowerCase();
      if (text.length !== row.textContent.length) continue;
      const starts = [];
      for (let at = -query.length; starts.length < 50; starts.push(at)) {
        if ((at = text.indexOf(query, at + query.length)) < 0) break;
      }
      for (const at of starts) {
        const [startContainer, startOffset] = nodeAt(row, at);
        const [endContainer, endOffset] = nodeAt(row, at + query.length);
        yield new StaticRange({ startContainer, startOffset, endContainer, endOffset });
      }
    }
  }
}

function nodeAt(row, offset) {
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (walker.nextNode() && offset > walker.currentNode.length) offset -= walker.currentNode.length;
  return [walker.currentNode, offset];
}

// Inside the active clone a name shows its space there. Elsewhere it shows every space it can have.
function drawPiece(piece, active) {
  if (typeof piece === "string") return piece;
  const [text, kind, all] = piece;
  if (!all) return make("span", kind, text);
  const own = all.filter(([within]) => within === active);
  const marks = own.length ? own : all;
  const order = (letters) => "glpcd".indexOf(shortOf(letters));
  const spaces = [...new Set(marks.map(([, letters]) => letters))].filter(Boolean);
  spaces.sort((a, b) => order(a) - order(b));
  const name = make("span", spaces.length === 1 ? spaceOf(spaces[0]) : kind, text);
  const targets = new Set(marks.map(([, , target]) => target).filter(Boolean));
  if (targets.size) {
    name.classList.add("link");
    name.dataset[targets.size === 1 ? "name" : "any"] = [...targets][0];
  }
  return make("span", "marked", name, spaces.map(badge));
}
