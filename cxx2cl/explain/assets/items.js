// The report, as what can be selected.
//
// An item is a class, a function, a tagged pointer or a workaround. Its parts are its clones, its
// struct variants and its replaced calls. Each of them has a `key`, which links name, and its `rows`
// in the OpenCL C. See marks.py for the keys.

const data = JSON.parse(byId("data").textContent);
const { report, origins, extents } = data;

const rowsOfName = (name) => (Object.hasOwn(extents, name) ? range(...extents[name]) : []);
const definition = (made) => ({ ...made, key: made.c_name, rows: rowsOfName(made.c_name) });

function makeItem(entry, key, kind, made = [], replaced = []) {
  const parts = [...made, ...replaced];
  const item = { rows: unique(parts.flatMap((part) => part.rows)), ...entry, key, kind, made, replaced, parts };
  for (const part of parts) part.item = item;
  return item;
}

// For each row of the C++, the rows of the C that hold its code.
const results = new Map();
origins.forEach((rows, result) => {
  for (const row of rows) (results.get(row) ?? results.set(row, []).get(row)).push(result);
});

const classes = report.classes.map((c, n) => makeItem(c, `class ${n}`, "class", c.variants.map(definition)));
const functions = report.functions.map((f, n) => makeItem(
  f, `function ${n}`, f.kernel ? "kernel" : "function", f.clones.map(definition),
  f.replaced.map((call, at) => ({ ...call, key: `call ${n} ${at}`, rows: call.code }))));
const functionNamed = new Map(functions.map((item) => [item.name, item]));

const taggedPointers = report.tagged.map((pointer, n) => {
  const { label, bare, made } = functionNamed.get(pointer.function);
  const here = results.get(pointer.location.row) ?? [];
  const inside = here.filter((row) => made.some(({ rows }) => rows.includes(row)));
  const brief = `${pointer.subject.replace(/^the (result of|member) /, "")}, line ${pointer.location.line}`;
  const names = { name: `${pointer.subject} in ${bare}`, label: `${brief}, in ${label}` };
  return makeItem({ ...pointer, ...names, rows: firstFilled(inside, here) }, `tagged ${n}`, "tagged pointer");
});
const workarounds = report.workarounds.map((entry, n) => makeItem(
  { ...entry, name: "For a driver", rows: entry.code }, `workaround ${n}`, "workaround"));

const everything = [...classes, ...functions, ...taggedPointers, ...workarounds];
const byKey = new Map(everything.flatMap((item) => [item, ...item.parts]).map((found) => [found.key, found]));
const itemOf = (found) => found.item ?? found;
// The library's own plumbing, which neither the output nor a call of the user's shows.
const isInternal = (item) => item.library && !item.parts.some((part) => (
  part.signature || part.members?.length || part.direct));
const keysOf = (entries) => entries.map(({ key }) => key);
const lookUp = (keys) => keys.map((key) => byKey.get(key)).filter(Boolean);
const leadsToFunction = (keys) => lookUp(keys.split(",")).some((found) => itemOf(found).clones);

const partAt = new Map(everything.flatMap((item) => item.made.flatMap((made) => made.rows.map((row) => [row, made]))));
const definedAt = Map.groupBy([...functions, ...classes], (item) => item.location.row);
const workaroundsAt = (row) => workarounds.filter((item) => item.rows.includes(row));

// In the grid's order: each class with its methods, and the library last.
const listed = (() => {
  const methods = Map.groupBy(functions, (item) => item.member_of);
  const groups = classes.flatMap((item) => [item, ...methods.get(item.name) ?? []]);
  const all = [...groups, ...methods.get(null) ?? [], ...taggedPointers];
  return [...all.filter((item) => !item.library), ...all.filter((item) => item.library)];
})();
