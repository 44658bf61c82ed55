// The page's state, and what the mouse and the keys do to it.

const data = JSON.parse(byId("data").textContent);
const { report, origins, extents } = data;

// `item` is the selected class, function or tagged pointer; `active` is the C name of one of its clones.
const state = { item: null, active: null, query: "", matches: [], match: -1 };
const source = new Code(byId("source"), data.source, data.files, state);
const output = new Code(byId("output"), data.output, [], state);
const grid = new Grid(byId("grid"), state);

// Indexes

function listItems() {
  const groups = new Map(report.classes.map((c) => [c.name, [{ ...c, kind: "class", made: c.variants }]]));
  const free = [];
  for (const f of report.functions) {
    (groups.get(f.member_of) ?? free).push({ ...f, kind: f.kernel ? "kernel" : "function", made: f.clones });
  }
  const tagged = report.tagged.map((t) => (
    { ...t, kind: "tagged pointer", name: `${t.subject} in ${t.function}`, made: [] }));
  const all = [[...groups.values()].flat(), free, tagged].flat();
  return [...all.filter((item) => !item.library), ...all.filter((item) => item.library)];
}

const items = listItems();
const itemOf = new Map(items.flatMap((item) => item.made.map((made) => [made.c_name, item])));
const definedAt = new Map(items.toReversed().map((item) => [item.location.row, item]));
const rowsOf = (name) => {
  const [first, last] = Object.hasOwn(extents, name) ? extents[name] : [0, -1];
  return Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
};
const nameAt = new Map([...itemOf.keys()].flatMap((name) => rowsOf(name).map((row) => [row, name])));
const results = Map.groupBy(origins.keys(), (row) => origins[row]);
const originsOf = (rows) => rows.map((row) => origins[row]).filter((row) => row !== null);
const callRows = (item) => item.written_out?.map((place) => place.row) ?? [];

// Selecting

function select(item, active = null, from = null) {
  Object.assign(state, { item, active });
  const all = item ? item.made.flatMap((made) => rowsOf(made.c_name)) : [];
  const own = active ? rowsOf(active) : all;
  const steps = item?.causes?.flatMap((cause) => cause.steps.map((step) => step.location.row)) ?? [];
  const written = item ? [item.location.row, ...steps, ...callRows(item)] : [];
  output.chosen = new Set(all);
  output.active = new Set(own);
  source.chosen = source.active = new Set([...written, ...originsOf(own)]);
  for (const part of [source, output, grid]) part.rows.clear();
  byId("source-note").textContent = active ? `lettered as in ${active}` : "";
  if (item) {
    showDetails(item, active);
    revealSelection(own, from);
  } else showOverview(report);
  for (const part of [source, output, grid]) part.rows.fill();
}

// The pane that the user chose `from` keeps still.
function revealSelection(outputRows, from) {
  const { row } = state.item.location;
  const shown = outputRows.length
    ? outputRows.toSorted((a, b) => a - b)
    : results.get(row ?? -1) ?? results.get(callRows(state.item)[0] ?? -1);
  if (from !== output && shown) output.rows.reveal(shown[0], shown.at(-1));
  if (from !== source && row !== null) source.rows.reveal(row);
  if (grid.items.includes(state.item)) grid.rows.reveal(grid.items.indexOf(state.item));
}

function openName(name, from = null) {
  if (itemOf.has(name)) select(itemOf.get(name), name, from);
  else if (Object.hasOwn(extents, name)) output.rows.reveal(...extents[name]); // a helper for tags
}

function openRow(pane, row) {
  if (pane === output) return nameAt.has(row) && openName(nameAt.get(row), output);
  const names = (results.get(row) ?? []).map((other) => nameAt.get(other)).filter(Boolean);
  if (names.includes(state.active)) return;
  const owners = names.map((name) => itemOf.get(name));
  const item = owners.find((owner) => owner.kind !== "class") ?? definedAt.get(row) ?? owners[0];
  if (item) select(item, null, source);
}

function stepClone(step) {
  const made = state.item?.made ?? [];
  const at = made.findIndex(({ c_name }) => c_name === state.active);
  if (made.length) openName(made.at(at < 0 ? Math.min(step, 0) : (at + step) % made.length).c_name);
}

// Counterparts

let following;

// The other side follows after a `pause`, so that it keeps still while the mouse crosses to it.
function point(pane, row, pause = 0) {
  const other = pane === source ? output : source;
  const rows = row === null ? [] : pane === source ? results.get(row) ?? [] : originsOf([row]);
  pane.hot = new Set([row]);
  other.hot = new Set(rows);
  pane.rows.repaint();
  other.rows.repaint();
  clearTimeout(following);
  const own = rows.filter((index) => other.active.has(index));
  const best = own.length ? own : rows;
  const follow = () => best.length && !best.some((i) => other.rows.shows(i)) && other.rows.reveal(best[0]);
  if (pause) following = setTimeout(follow, pause);
  else follow();
}

function goTo(pane, row) {
  pane.cursor = row;
  pane.rows.reveal(row);
  point(pane, row);
}

// Searching

function search(text) {
  const query = text.trim().toLowerCase();
  const has = (name) => name.toLowerCase().includes(query);
  const named = items.filter((item) => has(item.name) || item.made.some((made) => has(made.c_name)));
  const kept = new Set(named.flatMap((item) => [item.name, item.member_of]));
  grid.show(items.filter((item) => kept.has(item.name)));
  const found = (pane) => (query ? pane.matching(query).map((row) => [pane, row]) : []);
  Object.assign(state, { query, matches: [...found(source), ...found(output)], match: -1 });
  byId("matches").value = query && "no line";
  stepMatch(1);
  markMatches();
}

function stepMatch(step) {
  const { length } = state.matches;
  if (!length) return;
  state.match = (state.match + step + length) % length;
  byId("matches").value = `${state.match + 1} of ${counted(length, "line")}`;
  const [pane, row] = state.matches[state.match];
  goTo(pane, row);
  pane.revealMatch(row, state.query);
}

function markMatches() {
  const ranges = state.query ? [...source.ranges(state.query), ...output.ranges(state.query)] : [];
  CSS.highlights?.set("found", new Highlight(...ranges));
}

// Themes

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (document.documentElement.dataset.theme ?? (prefersDark.matches && "dark")) === "dark";
const labelTheme = () => { byId("theme").textContent = isDark() ? "Light" : "Dark"; };

function switchTheme() {
  document.documentElement.dataset.theme = isDark() ? "light" : "dark";
  labelTheme();
}

// Events

function onKey(element, handle) {
  element.addEventListener("keydown", (event) => {
    if (event.metaKey || (event.ctrlKey !== event.altKey) || event.isComposing) return; // AltGr is both
    if (handle(event) !== false) {
      event.preventDefault();
      event.stopPropagation();
    }
  });
}

// Returns whether the click was on a link.
function followLink(event, from = null) {
  const link = event.target.closest("[data-name], [data-any], [data-source]");
  if (!link) return false;
  const { name, any, source: row } = link.dataset;
  if (row) goTo(source, Number(row));
  else if (any) select(itemOf.get(any) ?? null, null, from);
  else openName(name, from);
  return true;
}

for (const pane of [source, output]) {
  const { element, rows } = pane;
  rows.onDrawn = markMatches;
  element.addEventListener("mousemove", (event) => {
    const row = rows.indexAt(event);
    if (pane.hot.size !== 1 || !pane.hot.has(row)) point(pane, row, 250);
  });
  element.addEventListener("mouseleave", () => point(pane, null));
  element.addEventListener("click", (event) => {
    if (!getSelection().isCollapsed || rows.indexAt(event) === null) return;
    pane.cursor = rows.indexAt(event);
    if (!followLink(event, pane === source ? source : null)) openRow(pane, pane.cursor);
  });
  onKey(element, ({ key }) => {
    const row = rows.moved(key, pane.cursor);
    if (row !== null) goTo(pane, row);
    else if (key === "Enter" && pane.cursor !== null) openRow(pane, pane.cursor);
    else return false;
  });
}

grid.element.addEventListener("click", (event) => {
  const row = grid.rows.indexAt(event);
  if (!followLink(event) && row !== null) select(grid.items[row]);
});
onKey(grid.element, ({ key }) => {
  const row = grid.rows.moved(key, grid.items.indexOf(state.item));
  if (row !== null) select(grid.items[row]);
  else if (key === "ArrowLeft" || key === "ArrowRight") stepClone(key === "ArrowLeft" ? -1 : 1);
  else return false;
});

for (const id of ["subject", "details"]) {
  byId(id).addEventListener("click", (event) => getSelection().isCollapsed && followLink(event));
}

const field = byId("search");
field.addEventListener("input", () => search(field.value));
onKey(field, ({ key, shiftKey }) => {
  if (key === "Enter") stepMatch(shiftKey ? -1 : 1);
  else if (key === "ArrowDown" && grid.items.length) {
    grid.element.focus();
    select(grid.items[0]);
  } else if (key === "Escape") {
    search((field.value = ""));
    source.element.focus();
  } else return false;
});

onKey(document, ({ key, target }) => {
  if (target === field) return false;
  if (key === "/") {
    field.focus();
    field.select();
  } else if (key === "[" || key === "]") stepClone(key === "[" ? -1 : 1);
  else if (key === "t") switchTheme();
  else if (key === "Escape") {
    search((field.value = ""));
    select(null);
  } else return false;
});

byId("theme").addEventListener("click", switchTheme);
prefersDark.addEventListener("change", labelTheme);

// Start

const [[, title]] = data.files;
document.title = `${title} \u2013 cxx2cl explain`;
byId("title").textContent = title;
byId("output-note").textContent = counted(data.output.length, "line");
for (const letters of ["g", "l", "p", "c", "glpc"]) {
  byId("legend").append(make("span", spaceOf(letters), badge(letters), ` ${spaceOf(letters)}`));
}
labelTheme();
grid.show(items);
select(items.find((item) => item.name === data.selected) ?? null);
