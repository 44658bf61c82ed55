// Copying and downloading. The text comes from the data, since most rows are not drawn.

function fileText(pane) {
  const [heading] = pane.file;
  const [end] = pane.files.find(([row]) => row > heading) ?? [pane.lines.length];
  return pane.lines.slice(heading + 1, end).map((pieces) => `${textOf(pieces)}\n`).join("");
}

// The row and the column of one end of a selection, if it is in the pane.
function positionIn(pane, node, offset) {
  const index = pane.rows.indexAt(node instanceof Element ? node : node.parentElement);
  if (index === null) return null;
  const before = new Range();
  before.setStart(pane.rows.drawnAt(index), 0);
  before.setEnd(node, offset);
  return [index, before.toString().length];
}

function selectedText(pane) {
  if (pane.rows.isAllSelected) return fileText(pane);
  if (getSelection().isCollapsed) return null;
  const { startContainer, startOffset, endContainer, endOffset } = getSelection().getRangeAt(0);
  const [start, end] = [positionIn(pane, startContainer, startOffset), positionIn(pane, endContainer, endOffset)];
  if (!start || !end || start[0] === end[0]) return null;
  const lines = pane.lines.slice(start[0], end[0] + 1).map(textOf);
  return [lines[0].slice(start[1]), ...lines.slice(1, -1), lines.at(-1).slice(0, end[1])].join("\n");
}

document.addEventListener("copy", (event) => {
  const text = selectedText(source) ?? selectedText(output);
  if (text === null) return;
  event.clipboardData.setData("text/plain", text);
  event.preventDefault();
});

for (const pane of Object.values(panes)) {
  pane.element.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || event.key.toLowerCase() !== "a") return;
    pane.rows.selectAll();
    event.preventDefault();
  });
}

// Unlike navigator.clipboard, this works in a notebook's frame and without HTTPS.
byId("copy").addEventListener("click", ({ target }) => {
  output.rows.selectAll();
  target.textContent = document.execCommand("copy") ? "Copied" : "Not copied";
  getSelection().removeAllRanges();
  setTimeout(() => { target.textContent = "Copy"; }, 1500);
});

let download;

byId("download").addEventListener("click", () => {
  download ??= URL.createObjectURL(new Blob([fileText(output)], { type: "application/octet-stream" }));
  const stem = shortName(data.files[0][1]).replace(/^<(.*)>$/, "$1").replace(/\.\w+$/, "");
  Object.assign(make("a"), { href: download, download: `${stem}.cl` }).click();
});
