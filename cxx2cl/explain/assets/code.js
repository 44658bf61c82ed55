// One side of the page. A row is a list of pieces: text, [text, kind] or [text, kind, marks].
// A mark is [the C name where it holds, the letters of its spaces, the keys that it leads to].

const LONGEST_ROW = 2000; // pieces; the rest of a row is plain text

const textOf = (pieces) => pieces.map((p) => (typeof p === "string" ? p : p[0])).join("");

class Code {
  // `files` lists the rows that hold a file's name, as [row, name, the number of the next line].
  constructor(side, lines, files, state) {
    const element = byId(side);
    // `link` is the one on the cursor's row that Enter follows, if the arrow keys have chosen one.
    Object.assign(this, { side, element, lines, files, state, cursor: null, link: null });
    this.hot = new Set();
    this.chosen = new Set();
    this.active = new Set();
    this.remarks = new Map(); // by row
    this.rows = new Rows(element, (index) => this.draw(index), (row, index) => this.paint(row, index));
    this.rows.clear(lines.length);
    // So that the side keeps its scroll position when its long rows are not drawn.
    const widest = lines.reduce((most, pieces) => Math.max(most, textOf(pieces).length), 0);
    element.style.setProperty("--widest", `${widest + 10}ch`);
  }

  fileAt(index) { return this.files.findLast(([row]) => row <= index) ?? [-1, "", 1]; }

  // The file that the reader is at.
  get file() {
    return this.fileAt(this.cursor !== null && this.rows.shows(this.cursor) ? this.cursor : this.rows.first);
  }

  lineAt(index) {
    const [heading, , first] = this.fileAt(index);
    return first + index - heading - 1;
  }

  draw(index) {
    const [heading, name] = this.fileAt(index);
    if (index === heading) return make("div", "row file", name);
    const pieces = this.lines[index];
    const drawn = pieces.slice(0, LONGEST_ROW).map((piece) => drawPiece(piece, this.state.active));
    const row = make("div", "row", drawn, textOf(pieces.slice(LONGEST_ROW)));
    row.dataset.line = this.lineAt(index);
    if (this.remarks.has(index)) {
      row.classList.add("remarked");
      row.title = this.remarks.get(index);
    }
    return row;
  }

  paint(row, index) {
    for (const state of ["hot", "chosen", "active"]) row.classList.toggle(state, this[state].has(index));
    row.classList.toggle("cursor", index === this.cursor);
    row.querySelector(".current")?.classList.remove("current");
    if (index === this.cursor) this.currentLink(row)?.classList.add("current");
  }

  moveCursor(index) { Object.assign(this, { cursor: index, link: null }); }

  // At first it is the row's first function, and not the type or the pointer before that.
  currentLink(row = this.rows.drawnAt(this.cursor)) {
    const links = [...row?.querySelectorAll(".link") ?? []];
    return links[this.link] ?? links.find((link) => leadsToFunction(link.dataset.keys)) ?? links[0];
  }

  // Returns whether there is another link that way.
  stepLink(step) {
    const links = [...this.rows.drawnAt(this.cursor)?.querySelectorAll(".link") ?? []];
    const next = links.indexOf(this.currentLink()) + step;
    if (!links[next]) return false;
    this.link = next;
    this.rows.repaint();
    this.revealSideways(links[next], this.cursor);
    return true;
  }

  revealSideways(part, index) {
    const right = part.getBoundingClientRect().right - this.rows.drawnAt(index).getBoundingClientRect().left;
    this.element.scrollLeft = Math.max(0, right + 2 * ROW - this.element.clientWidth);
  }

  matching(query) {
    this.texts ??= this.lines.map((pieces) => textOf(pieces).toLowerCase());
    return this.texts.flatMap((text, index) => (text.includes(query) ? [index] : []));
  }

  revealMatch(index, query) {
    const row = this.rows.drawnAt(index);
    const at = row?.textContent.toLowerCase().indexOf(query) ?? -1;
    if (at < 0 || at + query.length > row.textContent.length) return;
    const range = new Range();
    range.setStart(...nodeAt(row, at));
    range.setEnd(...nodeAt(row, at + query.length));
    this.revealSideways(range, index);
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

// Inside an active clone a name shows its space there. Elsewhere it shows every space it can have.
function drawPiece(piece, active) {
  if (typeof piece === "string") return piece;
  const [text, kind, all] = piece;
  if (!all) return make("span", kind, text);
  const own = all.filter(([within]) => active.has(within));
  const gather = (part) => unique(firstFilled(own.flatMap(part), all.flatMap(part)));
  const order = (letters) => "glpcd".indexOf(shortOf(letters));
  const spaces = gather(([, letters]) => letters || []).sort((a, b) => order(a) - order(b));
  const name = make("span", spaces.length === 1 ? spaceOf(spaces[0]) : kind, text);
  const keys = gather(([, , targets]) => targets);
  if (keys.length) {
    name.classList.add("link");
    name.dataset.keys = keys;
  }
  return make("span", "marked", name, spaces.map(badge));
}
