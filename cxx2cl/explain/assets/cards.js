// The pieces of the details: a clone, a call that is gone, a kernel's cost, a cause.

const FATES = { inlined: "Written out at ", simplified: "Simplified away at ", recursive: "Turned into a loop at " };
const QUOTED = 6; // lines of C on one card

const bytes = (count) => counted(count, "byte");
const nameLink = (name, key = name) => linkTo(key, make("code", "", name));
const functionLink = (name) => nameLink(name, functionNamed.get(name).key);
const bullets = (entries) => make("ul", "", entries.map((entry) => make("li", "", entry)));

function partCard(part, active) {
  const element = make("div", active ? "card active" : "card", part.fate ? callFacts(part) : definitionFacts(part));
  element.dataset.keys = part.key;
  return element;
}

function definitionFacts(made) {
  const slots = [...slotsOf(made), made.result].filter((s) => s && (s.spaces.length || s.variant));
  const facts = slots.map(slotFact);
  if (made.signature) facts.push(chainFact(made));
  else if (!slots.length) facts.push(make("span", "quiet", "It holds no pointer, so one struct serves every space."));
  const head = made.signature ?? `struct ${made.c_name}`;
  const words = head.split(/(\w+)/).map((word) => {
    if (word === made.c_name) return make("b", "", word);
    return /^__(global|local|private|constant)$/.test(word) ? make("span", word.slice(2), word) : word;
  });
  return [make("code", "", words), make("div", "facts", facts)];
}

function slotFact(slot) {
  const letters = lettersOf(slot);
  const space = letters && make("span", spaceOf(letters), " ", badge(letters), ` ${wordsOf(letters)}`);
  return make("span", "", make("code", "", slot.name), space, slot.variant && [" ", nameLink(slot.variant)]);
}

function chainFact(clone) {
  if (!clone.calls.length) {
    const kernel = clone.signature.startsWith("__kernel ");
    return make("span", "quiet", kernel ? "called by the host" : "made by default, though no kernel calls it");
  }
  const links = clone.calls.map(({ caller, location }) => (
    [nameLink(caller), location.row !== null && [" at ", placeLink(location)]]));
  if (clone.depth > links.length) links.splice(1, 0, counted(clone.depth - links.length, "more call"));
  return make("span", "quiet", "from ", joined(links, " \u2192 "));
}

function callFacts({ fate, location, code }) {
  const left = code.length ? quoted(code) : make("p", "quiet", "Nothing is left of it.");
  return [FATES[fate], placeLink(location) ?? "a call of the compiler's own", left];
}

function quoted(code) {
  const lines = code.slice(0, QUOTED).map((row) => (
    [linkToRow("output", row, `C line ${row + 1}`), make("code", "", textOf(data.output[row]).trim())]));
  const more = code.length > QUOTED && make("p", "quiet", `and ${counted(code.length - QUOTED, "more line")}`);
  return [make("div", "quoted", lines), more];
}

function indirectCard({ locations, reaches }) {
  const places = locations.map(placeLink).filter(Boolean);
  const outcome = reaches.length ? [":", bullets(reaches.map(functionLink))] : " nothing, so it fails.";
  return make("div", "card", "The call", places.length && [" at ", joined(places, ", ")], " can reach", outcome);
}

function recursionCard({ cycle, depth, frame_bytes, stack_bytes }, name) {
  const cost = depth === null
    ? "only tail calls, so it is a loop with no stack."
    : `a depth of ${depth}, in frames of ${bytes(frame_bytes)}. Each work-item's stack is ${bytes(stack_bytes)}.`;
  const others = cycle.filter((other) => other !== name).map(functionLink);
  const company = others.length && [" It is in a cycle with ", joined(others, ", "), "."];
  return make("div", "card", `Recursive: ${cost}`, company);
}

function kernelCard(kernel) {
  const variables = (list) => joined(list.map(({ name, location, space, bytes: size }) => {
    const label = location.row === null ? name : linkToRow("source", location.row, name);
    return make("span", "whole", make("code", "", label), badge(space[0]), ` ${size.toLocaleString("en")}`);
  }), ", ");
  const total = (size, list) => [bytes(size), list.length && [": ", variables(list)]];
  const given = kernel.local_parameters.length && `; and what the host gives ${kernel.local_parameters.join(", ")}`;
  const group = kernel.work_group ? [`work-groups of ${kernel.work_group.join(" \u00d7 ")}`] : [];
  const forOthers = report.needs.filter((need) => !kernel.needs.includes(need));
  const size = kernel.variables.reduce((sum, variable) => sum + variable.bytes, 0);
  const facts = {
    "Local memory": [total(kernel.local_bytes, kernel.local_variables), given],
    "Private arrays": total(kernel.private_bytes, kernel.private_arrays),
    "Program scope": kernel.variables.length ? total(size, kernel.variables) : "no variables",
    Needs: [
      [...kernel.needs, ...group].join(", ") || "only OpenCL 1.2",
      forOthers.length && `; the rest of the file needs ${forOthers.join(", ")}`,
    ],
  };
  const rows = Object.entries(facts).map(([name, value]) => [make("span", "quiet", name), make("span", "", value)]);
  return make("div", "card quoted", rows);
}

function causeCards(pointer) {
  const intro = `It may point to ${wordsOf(lettersOf(pointer))} memory, so each access tests a tag.`;
  return [make("div", "card", intro), ...pointer.causes.map(({ space, steps }) => {
    const lines = steps.map((step) => make("li", "", `${step.text} `, make("span", "quiet", placeLink(step.location))));
    return make("div", "card", make("span", space, badge(space[0]), ` ${space}`), ", because", make("ol", "", lines));
  })];
}

function taggedCard(pointers) {
  return make("div", "card", "Tagged here: ", joined(pointers.map(({ key, subject }) => linkTo(key, subject)), ", "));
}

function workaroundCard({ reason, rule, code }) {
  return make("div", "card", reason, rule && make("span", "quiet", ` The rule is ${rule}.`), quoted(code));
}
