// What is selected, in full: a function's clones, a class's variants, or a tagged pointer's causes.

const CARDS = 100; // drawn at a time

function showOverview(report) {
  const clones = report.functions.reduce((sum, item) => sum + item.clones.length, 0);
  const used = report.functions.filter((item) => item.clones.length || item.written_out.length).length;
  const tagged = report.tagged.length;
  byId("subject").replaceChildren(`${counted(used, "function")}, ${counted(clones, "clone")}`);
  byId("details").replaceChildren(
    make("p", "", "In OpenCL C each pointer belongs to one address space. In this C++, a pointer " +
      "with no written space can point anywhere, so a function gets one C clone for each way that " +
      "it is used. The letters after a name say where it points."),
    make("p", "", tagged
      ? `Spaces meet in ${counted(tagged, "tagged pointer")}, where each access tests a tag.`
      : "Every space is known at compile time, so nothing is tested at run time."),
    make("p", "quiet", "Click a function to see its clones. Point at a line to see its counterpart."),
  );
}

function showDetails(item, active, from = null) {
  const noun = item.kind === "class" ? "struct" : "clone";
  const inlined = !item.made.length && item.written_out?.length;
  const count = item.causes ? item.kind : inlined ? "written out" : counted(item.made.length, noun);
  byId("subject").replaceChildren(
    make("code", "", item.name), make("span", "quiet", `${count}, `, placeLink(item.location)));
  const at = item.made.findIndex((made) => made.c_name === active);
  from ??= Math.max(0, at - (at % CARDS));
  const cards = item.made.slice(from, from + CARDS).map((made) => card(made, made.c_name === active));
  if (item.causes) cards.push(...causeCards(item));
  if (item.written_out?.length) cards.push(writtenOutCard(item));
  if (!cards.length) {
    cards.push(make("p", "", item.kind === "class"
      ? "The output needs no struct for this class."
      : "This is not in the output, since no kernel calls it at run time."));
  }
  for (const [label, start] of [["Earlier", from - CARDS], ["More", from + CARDS]]) {
    if (start < 0 || start >= item.made.length) continue;
    const button = make("button", "more link", `${label} ${noun}s`);
    button.addEventListener("click", () => showDetails(item, active, start));
    cards.push(button);
  }
  const details = byId("details");
  const focused = details.contains(document.activeElement);
  details.replaceChildren(...cards);
  if (focused) details.focus({ preventScroll: true });
  // Not scrollIntoView, which would also scroll a notebook around the page.
  const view = details.getBoundingClientRect();
  const box = (details.querySelector(".active") ?? cards[0]).getBoundingClientRect();
  details.scrollTop += Math.min(box.top - view.top, Math.max(0, box.bottom - view.bottom));
}

function card(made, active) {
  const slots = [...slotsOf(made), made.result].filter((s) => s && (s.spaces.length || s.variant));
  const facts = slots.map(slotFact);
  if (made.signature) facts.push(chainFact(made));
  else if (!slots.length) facts.push(make("span", "quiet", "It holds no pointer, so one struct serves every space."));
  const head = made.signature ?? `struct ${made.c_name}`;
  const words = head.split(/(\w+)/).map((word) => {
    if (word === made.c_name) return make("b", "", word);
    return /^__(global|local|private|constant)$/.test(word) ? make("span", word.slice(2), word) : word;
  });
  const element = make("div", active ? "card active" : "card",
    make("code", "", words), make("div", "facts", facts));
  element.dataset.name = made.c_name;
  return element;
}

function writtenOutCard(item) {
  const lines = new Map(item.written_out.map((place) => [`${place.file}:${place.line}`, place]));
  const links = [...lines.values()].flatMap((place, at) => [at && ", ", placeLink(place)]);
  const calls = item.made.length ? "some of its calls" : "its calls";
  return make("div", "card", `It is written out at ${calls}: `, links);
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
  const links = clone.calls.map((call) => [nameLink(call.caller), " at ", placeLink(call.location)]);
  if (clone.depth > links.length) links.splice(1, 0, [counted(clone.depth - links.length, "more call")]);
  return make("span", "quiet", "from ", links.flatMap((link, at) => [at && " \u2192 ", ...link]));
}

function causeCards(pointer) {
  const intro = `It may point to ${wordsOf(lettersOf(pointer))} memory, so each access tests a tag.`;
  return [make("div", "card", intro), ...pointer.causes.map(({ space, steps }) => {
    const lines = steps.map((step) => make("li", "", `${step.text} `, make("span", "quiet", placeLink(step.location))));
    return make("div", "card", make("span", space, badge(space[0]), ` ${space}`), ", because", make("ol", "", lines));
  })];
}

function nameLink(name) {
  const button = make("button", "link", make("code", "", name));
  button.dataset.name = name;
  return button;
}

function placeLink({ file, line, row }) {
  const text = `${file.split(/[\\/]/).pop()}:${line}`;
  if (row === null) return text;
  const button = make("button", "link", text);
  button.title = file;
  button.dataset.source = row;
  return button;
}
