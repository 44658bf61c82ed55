// What the mouse and the keys do, and the page's start.

const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

function onKey(element, handle) {
  element.addEventListener("keydown", (event) => {
    if (event.metaKey || (event.ctrlKey !== event.altKey) || event.isComposing) return; // AltGr is both
    if (handle(event) !== false) {
      event.preventDefault();
      event.stopPropagation();
    }
  });
}

// Returns whether `element` is in a link.
function followLink(element, still = null) {
  const link = element?.closest("[data-keys], [data-side]");
  if (!link) return false;
  const { keys, side, to } = link.dataset;
  navigate(() => {
    if (side) goTo(panes[side], Number(to));
    else if (link.matches(".card")) openPart(keys);
    else openKeys(keys.split(","), { still });
  });
  return true;
}

function clearAll() {
  search((field.value = ""));
  select([]);
}

for (const pane of Object.values(panes)) {
  const { element, rows } = pane;
  const activate = (target) => followLink(target, pane === source ? source : null) || openRow(pane, pane.cursor);
  rows.onDrawn = () => {
    markMatches();
    byId("source-file").textContent = data.files.length > 1 ? source.file[1] : "";
  };
  element.addEventListener("mousemove", ({ target }) => {
    const row = rows.indexAt(target);
    if (pane.hot.size !== 1 || !pane.hot.has(row)) hover(pane, row);
  });
  element.addEventListener("mouseleave", () => hover(pane, null));
  element.addEventListener("click", ({ target }) => {
    if (!getSelection().isCollapsed || rows.indexAt(target) === null) return;
    pane.moveCursor(rows.indexAt(target));
    activate(target);
  });
  onKey(element, ({ key }) => {
    const row = rows.moved(key, pane.cursor);
    if (row !== null) goTo(pane, row);
    else if (pane.cursor === null) return false;
    else if (Object.hasOwn(STEPS, key)) return pane.stepLink(STEPS[key]);
    else if (key === "Enter") {
      rows.reveal(pane.cursor);
      activate(pane.currentLink());
    } else return false;
  });
}

grid.element.addEventListener("click", ({ target }) => {
  const row = grid.rows.indexAt(target);
  if (!followLink(target) && row !== null) navigate(() => openKeys([grid.items[row].key]));
});
onKey(grid.element, ({ key }) => {
  const row = grid.rows.moved(key, grid.items.indexOf(state.items[0]));
  if (row !== null) openKeys([grid.items[row].key]);
  else if (Object.hasOwn(STEPS, key)) stepPart(STEPS[key]);
  else return false;
});

byId("details").addEventListener("click", ({ target }) => {
  if (target.matches("button, button *") || getSelection().isCollapsed) followLink(target);
});
byId("clear").addEventListener("click", clearAll);

field.addEventListener("input", () => search(field.value));
onKey(field, ({ key, shiftKey }) => {
  if (key === "Enter") stepMatch(shiftKey ? -1 : 1);
  else if (key === "ArrowDown" && grid.items.length) {
    select([]); // a narrow page hides the grid otherwise
    grid.element.focus();
    openKeys([grid.items[0].key]);
  } else if (key === "Escape") leaveSearch();
  else return false;
});

onKey(document, ({ key, target }) => {
  if (target === field) return false;
  if (key === "/") {
    field.focus();
    field.select();
  } else if (key === "[" || key === "]") stepPart(key === "[" ? -1 : 1);
  else if (key === "t") switchTheme();
  else if (key === "Escape") clearAll();
  else return false;
});

const [[, title]] = data.files;
document.title = `${title} \u2013 cxx2cl explain`;
byId("title").textContent = title;
byId("output-note").textContent = counted(data.output.length, "line");
for (const letters of ["g", "l", "p", "c", "glpc"]) {
  byId("legend").append(make("span", spaceOf(letters), badge(letters), ` ${spaceOf(letters)}`));
}
for (const row of workarounds.flatMap((item) => item.rows)) {
  output.remarks.set(row, workaroundsAt(row).map(({ reason }) => reason).join("\n"));
}
clearAll();
if (data.selected.length) openKeys(keysOf(listed.filter(({ name }) => data.selected.includes(name))));
