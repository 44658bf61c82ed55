// Small pieces of the page. Strings always become text nodes, never markup.

const SPACES = { g: "global", l: "local", p: "private", c: "constant" };

const byId = (id) => document.getElementById(id);
const plural = (noun) => (noun.endsWith("s") ? `${noun}es` : `${noun}s`);
const counted = (count, noun) => `${count.toLocaleString("en")} ${count === 1 ? noun : plural(noun)}`;
const unique = (values) => [...new Set(values)];
const firstFilled = (...lists) => lists.find((list) => list.length) ?? [];
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, offset) => first + offset);
const joined = (parts, separator) => parts.flatMap((part, at) => (at ? [separator, part] : [part]));

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children.flat(Infinity)) if (child) element.append(child);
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

// Links. The page's click handler reads what they lead to from their data.

function linkTo(keys, ...children) {
  const button = make("button", "link", ...children);
  button.dataset.keys = keys;
  return button;
}

function linkToRow(side, row, text) {
  const button = make("button", "link", text);
  Object.assign(button.dataset, { side, to: row });
  return button;
}

// A standard header's name, in angle brackets, is short already.
const shortName = (file) => (/^<.*>$/.test(file) ? file : file.split(/[\\/]/).pop());

function placeLink({ file, line, row }) {
  if (row === null) return null;
  return Object.assign(linkToRow("source", row, `${shortName(file)}:${line}`), { title: file });
}
