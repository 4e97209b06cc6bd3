// Small pieces that several views show.

import { h, rendered } from "./dom.js";
import { currentRoute, href, hrefWith, known, projectTitle } from "./state.js";

const HOSTS = {
  claude: "Claude Code",
  codex: "Codex",
  copilot: "Copilot CLI",
  cursor: "Cursor",
  gemini: "Gemini CLI",
  opencode: "OpenCode",
  vscode: "VS Code",
};
const STATES = {
  pending: ["Waiting", "amber"],
  stale: ["Stale", "red"],
  held: ["Held back", "plain"],
  approved: ["Approved", "green"],
  rejected: ["Rejected", "red"],
  undone: ["Undone", "plain"],
};
const MARK_TONES = { expired: "amber", shadowed: "amber", muted: "plain", deleted: "red" };
const UNITS = { year: 31_536_000, month: 2_592_000, day: 86_400, hour: 3600, minute: 60 };
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const hostName = (host) => HOSTS[host] ?? host;
export const chip = (text, tone = "plain") => h(`span.chip.${tone}`, text);
export const stateChip = (status) => chip(...STATES[status]);
export const noteLink = (address, text = address.name) => h("a.name", { href: href("note", address) }, text);
// Some hosts' ids start with the time, so the end tells two apart.
export const shortId = (id) => (id.length > 16 ? `${id.slice(0, 8)}…${id.slice(-4)}` : id);
export const sessionLink = (id) => h("a.id", { href: href("sessions", { id }) }, shortId(id));
export const empty = (title, ...text) => h("div.empty", h("h2", title), h("p", text));
export const panel = (title, ...content) => h("section.panel", h("h2", title), content);
export const button = (label, onclick, tone = "plain") => h(`button.${tone}`, { type: "button", onclick }, label);

/** The facts that are there, with dots between them. */
export function facts(...items) {
  return h(
    "span.facts",
    items.filter(Boolean).map((item) => h("span", item)),
  );
}

/** Text in which `backticks` mark code. */
export function withCode(text = "") {
  return text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 ? h("code", piece) : piece));
}

/** A link to one proposal in the inbox. */
export function proposalLink({ id, status }, text) {
  const decided = ["approved", "rejected", "undone"].includes(status) && status;
  return h("a", { href: href("inbox", { decided, id }) }, text);
}

export function setupAdvice() {
  return withCode("Run `morrow setup` to connect your coding agents. It also brings in what they already remember.");
}

export function noteChips({ pinned, verified, marks }) {
  return [
    pinned && chip("pinned", "amber"),
    verified && chip("verified", "green"),
    marks.map((mark) => chip(mark, MARK_TONES[mark])),
  ];
}

/** A note's rendered text, with its links aimed at the notes that they mean. */
export function noteText({ html, links }) {
  const element = rendered(html);
  for (const link of element.querySelectorAll("a[data-note]"))
    link.href = href("note", links[link.dataset.note].address);
  return element;
}

export function scopeChip({ scope, project }) {
  const kind = scope.split(":")[0];
  return h(`span.chip.scope-${kind}`, scope, project && h("span.of", projectTitle(project)));
}

export function ago(time) {
  const moment = new Date(time);
  if (Number.isNaN(moment.getTime())) return null;
  const seconds = (moment - Date.now()) / 1000;
  const [unit, length] = Object.entries(UNITS).find(([, size]) => Math.abs(seconds) >= size) ?? [];
  const words = unit ? relative.format(Math.round(seconds / length), unit) : "just now";
  return h("time", { datetime: time, title: moment.toLocaleString() }, words);
}

export function actorName({ actor, source }) {
  if (source === "sync") return "a sync";
  if (actor === "owner") return "you";
  if (source === "outside") return "an outside edit";
  return actor === "dream" ? "a dream" : hostName(source);
}

export function changeLine(change, undo) {
  const [only, second] = change.notes;
  const summary = only && !second ? h("a", { href: href("note", only.address) }, change.summary) : change.summary;
  const about = facts(capitalised(actorName(change)), change.scopes.join(", "), ago(change.time));
  const action = change.undone ? stateChip("undone") : only && button(change.action === "undo" ? "Redo" : "Undo", undo);
  return h(
    "li.row",
    { "data-key": change.id, "data-row": true },
    h("div.grow", h("div.summary", summary), about),
    action,
  );
}

/** Links that set the address's parameter `name`. Each option is [value, label, count]. */
export function filterGroup(title, name, options) {
  const chosen = currentRoute().params[name] ?? "";
  const links = options.map(([value, label, count]) =>
    h(
      "a",
      {
        href: hrefWith({ [name]: value, id: "" }),
        title: label,
        "aria-current": value === chosen && "true",
        "data-key": name + value,
      },
      h("span.label", label),
      count != null && h("span.count", number(count)),
    ),
  );
  return h(
    "nav.filter",
    { "aria-label": title, "data-key": `filter ${name}`, "data-scrolls": true },
    h("h2", title),
    links,
  );
}

export function countedFilter(title, name, counts, label = capitalised) {
  const chosen = currentRoute().params[name];
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const options = Object.entries(chosen ? { ...counts, [chosen]: counts[chosen] ?? 0 } : counts)
    .filter(([value]) => value)
    .map(([value, count]) => [value, label(value), count]);
  return filterGroup(title, name, [["", "All", total], ...options]);
}

export function placeFilters(counts) {
  return [
    countedFilter("Scope", "scope", counts.scope),
    countedFilter("Project", "within", counts.project, projectTitle),
  ];
}

export function projectSelect(
  chosen,
  onchange = (event) => (location.hash = hrefWith({ project: event.target.value })),
) {
  const options = known.projects.map(({ key, title }) => h("option", { value: key, selected: key === chosen }, title));
  return h("select", { "aria-label": "Project", "data-key": "project", onchange }, options);
}

/** The project in the address; else the current one if it has notes; else the one with most. */
export function chosenProject(params) {
  const withNotes = known.projects.filter(({ notes }) => notes).sort((a, b) => b.notes - a.notes);
  const fallback = withNotes.find(({ key }) => key === known.current) ?? withNotes[0];
  return params.project ?? fallback?.key ?? known.current;
}
