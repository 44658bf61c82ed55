// The browser's Back and Forward go through the links that were followed.

const currentView = () => ({
  keys: state.keys,
  beside: keysOf(state.items),
  panes: Object.values(panes).map(({ cursor, element }) => [cursor, element.scrollLeft, element.scrollTop]),
});

function navigate(go) {
  history.replaceState(currentView(), "");
  go();
  history.pushState(currentView(), "");
}

addEventListener("popstate", ({ state: view }) => {
  if (!view) return;
  select(view.keys, view.beside);
  Object.values(panes).forEach((pane, at) => {
    const [cursor, left, top] = view.panes[at];
    pane.moveCursor(cursor);
    pane.element.scrollTo(left, top);
    pane.rows.fill();
  });
  point(source, source.cursor);
});
