// Searching names and code. A match is the key of what has that name, or a row of a pane.

const field = byId("search");
let matches = [];
let matchAt = -1;

function search(text) {
  const query = (state.query = text.trim().toLowerCase());
  const name = query.replace(/\s+/g, "").replace(/^::/, "");
  const namesOf = (item) => (item.spellings ?? [item.name]).map((spelling) => spelling.toLowerCase());
  const cNamed = (test) => (item) => item.made.filter(({ key }) => test(key.toLowerCase()));
  const named = listed.filter((item) => (query
    ? namesOf(item).some((other) => other.includes(name)) || cNamed((key) => key.includes(name))(item).length
    : !isInternal(item)));
  const kept = new Set(named.flatMap((item) => [item.name, item.member_of]));
  grid.show(listed.filter((item) => kept.has(item.name)));

  // As for --function: a whole name, with or without its scopes.
  const exact = [
    ...named.filter((item) => namesOf(item).some((other) => `::${other}`.endsWith(`::${name}`))),
    ...named.flatMap(cNamed((key) => key === name)),
  ];
  const linesOf = (pane) => pane.matching(query).map((row) => ({ pane, row }));
  const lines = query ? Object.values(panes).flatMap(linesOf) : [];
  const groups = exact.length || lines.length ? [exact] : named.map((item) => [item]);
  const entries = groups.filter((group) => group.length).map((group) => ({ keys: keysOf(group) }));
  matches = query ? [...entries, ...lines] : [];
  matchAt = -1;
  byId("matches").value = query && "no match";
  stepMatch(1);
  markMatches();
}

function stepMatch(step) {
  if (!matches.length) return;
  matchAt = (matchAt + step + matches.length) % matches.length;
  byId("matches").value = `${matchAt + 1} of ${matches.length}`;
  const { keys, pane, row } = matches[matchAt];
  if (keys) return openKeys(keys);
  goTo(pane, row);
  pane.revealMatch(row, state.query);
}

// The keys then go on from the match.
function leaveSearch() {
  const pane = matches[matchAt]?.pane ?? source;
  search((field.value = ""));
  pane.element.focus();
}

function markMatches() {
  const ranges = state.query ? [...source.ranges(state.query), ...output.ranges(state.query)] : [];
  CSS.highlights?.set("found", new Highlight(...ranges));
}
