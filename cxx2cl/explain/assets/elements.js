// Small pieces of the page. Strings always become text nodes, never markup.

const SPACES = { g: "global", l: "local", p: "private", c: "constant" };

const byId = (id) => document.getElementById(id);
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

// `letters` has one letter for a plain pointer, and several for a tagged one.
const lettersOf = (slot) => slot.spaces.map((space) => space[0]).join("");
const shortOf = (letters) => (letters.length > 1 ? "d" : letters);
const spaceOf = (letters) => (letters.length > 1 ? "tagged" : SPACES[letters]);
const wordsOf = (letters) => [...letters].map((letter) => SPACES[letter]).join(" or ");

function badge(letters) {
  const element = make("span", `letter ${spaceOf(letters)}`);
  element.dataset.letter = shortOf(letters);
  element.title = wordsOf(letters) + (letters.length > 1 ? ", decided at run time" : "");
  return element;
}

const slotsOf = (made) => made.members ?? [made.this ?? [], made.parameters].flat();

function ownName(item) {
  return item.member_of ? item.name.slice(item.member_of.length + 2) : item.name;
}
