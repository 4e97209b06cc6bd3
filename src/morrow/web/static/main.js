// The frame: signing in, choosing the view, and keys. A view is `async (params) => ({element, refresh, keys})`.

import { fill, h, keepingFocus, showDialog } from "./dom.js";
import { field, form } from "./editor.js";
import { button, capitalised, empty, number, withCode } from "./parts.js";
import { complain, undoLast } from "./receipts.js";
import { call, follow, hasToken, signIn, signInFromAddress, signOut } from "./rpc.js";
import { announceChange, changes, currentRoute, href, known, latestOnly } from "./state.js";

const TABS = ["inbox", "memory", "dreams", "sessions", "graph", "overview"];
const THEME = "morrow-theme";
const SHORTCUTS = [
  ["1 – 6", "Go to a view"],
  ["j  k", "Next and previous item"],
  ["a  r", "Approve or reject; the selection, if there is one"],
  ["e", "Edit"],
  ["x  *", "Select this proposal, or all shown"],
  ["u", "Undo your last action"],
  ["/", "Search"],
  ["Ctrl Enter", "Save an edit"],
  ["Esc", "Cancel"],
];
const main = document.getElementById("view");
const prefersDark = matchMedia("(prefers-color-scheme: dark)");
let view = {};

const navigate = latestOnly(loadView, (loaded) => {
  const sameView = view.name === loaded.name;
  view.close?.();
  view = loaded;
  main.ariaBusy = null;
  keepingFocus(() => {
    fill(main, view.element);
    showTabs();
  });
  if (!sameView) scrollTo(0, 0);
  if (!main.contains(document.activeElement)) main.focus({ preventScroll: true });
  view.shown?.();
});

async function loadView() {
  main.ariaBusy = "true";
  await signInFromAddress();
  const { name, params } = currentRoute();
  if (!hasToken()) return signInView();
  if (![...TABS, "note"].includes(name)) return { element: empty("No such page", "Choose a view above.") };
  try {
    const [module] = await Promise.all([import(`./views/${name}.js`), known.current || learnProjects()]);
    return { name, ...(await module.default(params)) };
  } catch (error) {
    if (error.kind === "signed_out" || !known.current) return signInView(error);
    return { element: empty(error.message, withCode(error.hint)) };
  }
}

async function learnProjects() {
  Object.assign(known, await call("browse/projects"));
}

function signInView(error) {
  const save = ({ token }) => {
    signIn(token.trim());
    location.reload();
  };
  const input = h("input", { name: "token", type: "password", required: true, autocomplete: "current-password" });
  const help = "Open the link that `morrow ui` printed, or paste an owner’s token from `morrow token create`.";
  const problem = error && h("p.problem", error.message);
  const signInForm = form(field("Token", input), { label: "Sign in", save });
  return { element: h("section.sign-in", h("h1", "Sign in"), h("p", withCode(help)), problem, signInForm) };
}

function showTabs() {
  const current = view.name === "note" ? "memory" : view.name;
  const tab = (name) =>
    h(
      "a",
      { href: href(name), "aria-current": name === current && "page", "data-key": `tab-${name}` },
      capitalised(name),
      name === "inbox" && known.waiting > 0 && h("span.badge", number(known.waiting)),
    );
  fill(document.getElementById("tabs"), TABS.map(tab));
  document.title = `${known.waiting ? `(${known.waiting}) ` : ""}${capitalised(current ?? "")} · Morrow`;
}

/** However many changes arrive during a refresh, one more follows it. */
function refresher() {
  let due = 0;
  return async () => {
    if (!view.name || due++) return;
    while (due) {
      const seen = due;
      await Promise.all([learnProjects(), view.refresh?.()]).catch(complain);
      keepingFocus(showTabs);
      due -= seen;
    }
  };
}

function showShortcuts() {
  const rows = SHORTCUTS.map(([keys, does]) => [h("dt", h("kbd", keys)), h("dd", does)]);
  const dialog = showDialog("Keyboard shortcuts", h("dl.shortcuts", rows), button("Close", () => dialog.close()));
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : prefersDark.matches;
  dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem(THEME, dataset.theme);
  view.restyle?.();
}

function leave() {
  signOut();
  location.reload();
}

function onKey(event) {
  const isTyping = event.target.closest("form, select, dialog, input:not([type=checkbox])");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
  // A key held down must not decide on a whole inbox.
  if (event.repeat && !"jk".includes(event.key)) return;
  const tab = TABS[Number(event.key) - 1];
  const search = () => (location.hash = href("memory", { find: "1" }));
  const keys = { "?": showShortcuts, "/": search, u: undoLast, ...view.keys };
  const action = tab ? () => (location.hash = href(tab)) : keys[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

document.documentElement.dataset.theme = localStorage.getItem(THEME) ?? "";
fill(
  document.getElementById("tools"),
  button("Keys", showShortcuts, "quiet.keyboard-only"),
  button("Theme", switchTheme, "quiet"),
  button("Sign out", leave, "quiet"),
);
addEventListener("hashchange", navigate);
addEventListener("keydown", onKey);
prefersDark.addEventListener("change", () => view.restyle?.());
changes.addEventListener("change", refresher());
await navigate();
follow(announceChange, (connected) => (document.getElementById("offline").hidden = connected));
