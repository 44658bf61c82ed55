// Light and dark. The system chooses, until the user does.

const THEME = "cxx2cl-theme";
const prefersDark = matchMedia("(prefers-color-scheme: dark)");

// A notebook's frame has no storage, and a browser may refuse it to any page.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

const isDark = () => (document.documentElement.dataset.theme ?? (prefersDark.matches && "dark")) === "dark";

function showTheme(theme) {
  if (theme) document.documentElement.dataset.theme = theme;
  byId("theme").textContent = isDark() ? "Light" : "Dark";
}

function switchTheme() {
  const theme = isDark() ? "light" : "dark";
  withStorage((storage) => storage.setItem(THEME, theme));
  showTheme(theme);
}

byId("theme").addEventListener("click", switchTheme);
prefersDark.addEventListener("change", () => showTheme());
showTheme(withStorage((storage) => storage.getItem(THEME)));
