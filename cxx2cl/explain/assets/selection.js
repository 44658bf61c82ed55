// What is selected, and how the panes follow it.

// `keys` were asked for. `items` hold them, and `active` has the keys of those that are parts.
const state = { keys: [], items: [], active: new Set(), query: "" };
const source = new Code("source", data.source, data.files, state);
const output = new Code("output", data.output, [], state);
const grid = new Grid(byId("grid"), state);
const panes = { source, output };

const otherThan = (pane) => (pane === source ? output : source);

// It scrolls neither side. The items `beside` it stay in the details.
function select(keys, beside = []) {
  const found = lookUp(keys);
  const parts = found.filter((part) => part.item);
  const items = unique([...lookUp(beside), ...found.map(itemOf)]);
  Object.assign(state, { keys, items, active: new Set(keysOf(parts)) });
  const steps = items.flatMap((item) => item.causes?.flatMap((cause) => cause.steps) ?? []);
  const places = [...items, ...found.flatMap((entry) => entry.replaced ?? []), ...parts, ...steps];
  output.chosen = new Set(items.flatMap((item) => item.rows));
  output.active = new Set(found.flatMap((entry) => entry.rows));
  const written = [...output.active].flatMap((row) => origins[row].slice(0, 1));
  source.chosen = source.active = new Set([...places.map(({ location }) => location?.row), ...written]);
  clearTimeout(following);
  document.body.classList.toggle("selecting", items.length > 0);
  byId("source-note").textContent = parts.length === 1 && parts[0].c_name ? `lettered as in ${parts[0].c_name}` : "";
  if (items.length) showDetails(items, state.active);
  else showOverview();
  for (const { rows } of [source, output, grid]) {
    rows.clear();
    rows.fill();
  }
  const listedAt = grid.items.indexOf(items[0]);
  if (listedAt >= 0) grid.rows.reveal(listedAt);
}

// Select, and bring it into view. The pane that is `still` stays where the user clicked.
function openKeys(keys, { still = null, beside = [] } = {}) {
  const [first] = lookUp(keys);
  if (!first) {
    const [row] = rowsOfName(keys[0]); // a helper for tags, which the report does not list
    if (row !== undefined) goTo(output, row);
    return;
  }
  select(keys, beside);
  const rows = [...output.active].sort((a, b) => a - b);
  if (rows.length) showRow(output, rows[0], rows.at(-1));
  const row = (first.location ?? first.item?.location)?.row ?? rows.flatMap((other) => origins[other])[0];
  if (still !== source && row !== undefined) showRow(source, row);
  point(still ?? source, still?.cursor ?? null);
}

// A click on a line, but on none of its links. Its counterpart comes into view.
function openRow(pane, row) {
  const meant = pane === source ? meantBy(row) : firstFilled(workaroundsAt(row), [partAt.get(row)].filter(Boolean));
  if (meant.length) select(keysOf(meant));
  follow(pane, row);
}

// The functions that a row of the C++ defines, or else those that hold its code, or else its classes.
function meantBy(row) {
  const holders = unique(counterparts(source, row).map((result) => partAt.get(result)).filter(Boolean));
  if (holders.some(({ key }) => state.active.has(key))) return [];
  const defined = (definedAt.get(row) ?? []).filter((item) => !item.indirect || item.member_of);
  const isFunction = (item) => item.clones;
  const items = unique(holders.map(itemOf));
  return firstFilled(defined.filter(isFunction), items.filter(isFunction), defined, items);
}

function stepPart(step) {
  const parts = state.items.flatMap((item) => item.parts);
  const at = parts.findIndex(({ key }) => state.active.has(key));
  if (parts.length) openPart(parts.at(at < 0 ? Math.min(step, 0) : (at + step) % parts.length).key);
}

// Among several instantiations, choosing a clone of one keeps the others in the details.
const openPart = (key) => openKeys([key], { beside: keysOf(state.items) });

// Counterparts

let following;

// The function for an indirect call stands at such a call, but is not that line's own C.
function counterparts(pane, row) {
  if (pane === output) return origins[row] ?? [];
  const rows = results.get(row) ?? [];
  const own = rows.filter((result) => !partAt.get(result)?.item.indirect);
  return firstFilled(own, rows);
}

// Those in what is selected, or else those in a function.
function bestCounterparts(pane, row) {
  const rows = counterparts(pane, row);
  if (pane === output) return rows.slice(0, 1);
  const selected = rows.filter((result) => output.active.has(result));
  return firstFilled(selected, rows.filter((result) => partAt.get(result)?.signature), rows);
}

function point(pane, row) {
  const other = otherThan(pane);
  pane.hot = new Set([row]);
  other.hot = new Set(counterparts(pane, row));
  pane.rows.repaint();
  other.rows.repaint();
  const best = bestCounterparts(pane, row);
  const hidden = best.length && !best.some((index) => other.rows.shows(index));
  const arrow = best[0] < other.rows.first ? "\u2191" : "\u2193";
  byId(`${other.side}-hint`).textContent = hidden ? `${arrow} line ${other.lineAt(best[0])}` : "";
  byId(`${pane.side}-hint`).textContent = "";
}

function follow(pane, row) {
  const other = otherThan(pane);
  const best = bestCounterparts(pane, row);
  if (best.length) showRow(other, best.find((index) => other.rows.shows(index)) ?? best[0]);
  point(pane, row);
}

// The mouse scrolls the other pane only while nothing there has been asked for, and after a pause.
function hover(pane, row) {
  point(pane, row);
  clearTimeout(following);
  if (row !== null && !state.items.length && !state.query) following = setTimeout(follow, 250, pane, row);
}

function showRow(pane, row, last = row) {
  pane.moveCursor(row);
  if (!pane.rows.shows(row)) pane.element.scrollLeft = 0;
  pane.rows.reveal(row, last);
  pane.rows.repaint();
  pane.rows.onDrawn();
}

function goTo(pane, row) {
  clearTimeout(following);
  showRow(pane, row);
  follow(pane, row);
}
