// The pane that shows what is selected, in full.

const CARDS = 100; // drawn at a time

const cloneCount = (items) => counted(items.reduce((sum, item) => sum + item.made.length, 0), "clone");

function showOverview() {
  const used = functions.filter((item) => item.parts.length && !isInternal(item));
  const kernels = functions.filter((item) => item.kernel && !item.library);
  const tagged = taggedPointers.length;
  byId("subject").replaceChildren(`${counted(used.length, "function")}, ${cloneCount(functions)}`);
  showCards([
    make("p", "", "In OpenCL C each pointer belongs to one address space. In this C++, a pointer " +
      "with no written space can point anywhere, so a function gets one C clone for each way that " +
      "it is used. The letters after a name say where it points."),
    make("p", "", tagged
      ? ["Spaces meet in ", linkTo(keysOf(taggedPointers), counted(tagged, "tagged pointer")),
        ", where each access tests a tag."]
      : "Every space is known at compile time, so nothing is tested at run time."),
    kernels.length && make("p", "", "See what ",
      linkTo(keysOf(kernels), kernels.length > 1 ? "each kernel takes" : "the kernel takes"), " of a device."),
    workarounds.length && make("p", "", "The lines of C that are marked \u25c6 are ",
      linkTo(keysOf(workarounds), "there for a driver"), "."),
    make("p", "quiet", "Click a function or a call to see what it became. Point at a line to see its counterpart."),
  ].filter(Boolean));
}

function showDetails(items, active, from = null) {
  const several = items.length > 1;
  const heading = (item) => !several || item.reason ? [] : [{ draw: () => make("h3", "", headingOf(item)) }];
  const entries = items.flatMap((item) => [...heading(item), ...entriesOf(item, active)]);
  byId("subject").replaceChildren(...several ? [summaryOf(items)] : headingOf(items[0]));
  const at = entries.findIndex(({ key }) => active.has(key));
  from ??= Math.max(0, at - (at % CARDS));
  const cards = entries.slice(from, from + CARDS).flatMap(({ draw }) => draw());
  for (const [label, start] of [["Earlier", from - CARDS], ["More", from + CARDS]]) {
    if (start < 0 || start >= entries.length) continue;
    const button = make("button", "more link", label);
    button.addEventListener("click", () => showDetails(items, active, start));
    cards.push(button);
  }
  showCards(cards);
}

function headingOf(item) {
  const gone = !item.made.length && item.replaced.length;
  const count = item.clones ? cloneCount([item]) : item.variants ? counted(item.made.length, "struct") : item.kind;
  const place = item.location && placeLink(item.location);
  const remark = make("span", "quiet", gone ? "no call is left" : count, place && [", ", place]);
  return [make("code", "", item.name), " ", remark];
}

function summaryOf(items) {
  const kinds = [...Map.groupBy(items, (item) => item.kind)];
  const counts = kinds.map(([kind, { length }]) => counted(length, kind));
  const cloned = items.filter((item) => item.clones?.length);
  return [...counts, ...cloned.length ? [cloneCount(cloned)] : []].join(", ");
}

// A function may have thousands of clones, so a card is drawn only when its turn comes.
function entriesOf(item, active) {
  const pointers = item.clones ? taggedPointers.filter((pointer) => pointer.function === item.name) : [];
  const kernels = item.kernel ? report.kernels.filter((kernel) => kernel.function === item.name) : [];
  const general = [
    item.indirect && (() => indirectCard(item.indirect)),
    item.recursion && (() => recursionCard(item.recursion, item.name)),
    ...kernels.map((kernel) => () => kernelCard(kernel)),
    pointers.length && (() => taggedCard(pointers)),
    item.causes && (() => causeCards(item)),
    item.reason && (() => workaroundCard(item)),
  ].filter(Boolean).map((draw) => ({ draw }));
  const parts = item.parts.map((part) => ({ key: part.key, draw: () => partCard(part, active.has(part.key)) }));
  const absent = item.kind === "class"
    ? "The output needs no struct for this class."
    : "This is not in the output, since no kernel calls it at run time.";
  return general.length + parts.length ? [...general, ...parts] : [{ draw: () => make("p", "", absent) }];
}

function showCards(cards) {
  const details = byId("details");
  const focused = details.contains(document.activeElement);
  const scrolled = details.scrollTop;
  byId("cards").replaceChildren(...cards);
  if (focused) details.focus({ preventScroll: true });
  // Not scrollIntoView, which would also scroll a notebook around the page.
  const active = details.querySelector(".active");
  details.scrollTop = active && focused ? scrolled : 0;
  if (!active) return;
  const [view, box] = [details, active].map((element) => element.getBoundingClientRect());
  details.scrollTop += Math.min(box.top - view.top, Math.max(0, box.bottom - view.bottom));
}
