// Every note: search, filters, and a form for a new one.

import { fill, h, keepingFocus, marking, showDialog, step } from "../dom.js";
import { field, noteForm } from "../editor.js";
import * as parts from "../parts.js";
import { complain, confirm } from "../receipts.js";
import { call } from "../rpc.js";
import { announceChange, href, hrefWith, latestOnly } from "../state.js";

const { ago, button, chip, counted, countedFilter, empty, facts, number, placeFilters, scopeChip, withCode } = parts;
const PAGE = 50;
const SHORTEST_MARKED = 3;
const TYPING_MS = 120;

export default async function memoryView({ query = "", scope, within, type, find }) {
  const [filters, list, end, total] = [h("aside"), h("div.rows"), h("div.end"), h("span.muted")];
  const search = h("input.grow", { type: "search", placeholder: "Search notes", "aria-label": "Search notes", value: query });
  const load = (offset) => call("browse/notes", { query: search.value, scope, within, type, offset, limit: PAGE });

  function show(found, earlier = []) {
    const terms = search.value.split(/\s+/).filter((term) => term.length >= SHORTEST_MARKED);
    const rows = [...earlier, ...found.items.map((note) => marking(noteRow(note), terms))];
    const more = async () => show(await load(rows.length), rows);
    const isNarrowed = search.value || scope || within || type;
    keepingFocus(() => {
      fill(filters, placeFilters(found.counts), countedFilter("Type", "type", found.counts.type));
      fill(list, rows);
    });
    // The counts are of all notes, so beside a search they would mislead.
    filters.classList.toggle("uncounted", search.value.trim() !== "");
    fill(total, counted(found.total, search.value.trim() ? "result" : "note"));
    const rest = found.total - rows.length;
    fill(end, found.total ? rest > 0 && button(`Show more (${number(rest)} left)`, more) : nothing(isNarrowed));
  }

  const reload = latestOnly(() => load(0), show);
  let typing;
  search.addEventListener("input", () => {
    history.replaceState(null, "", hrefWith({ query: search.value, find: "" }));
    clearTimeout(typing);
    typing = setTimeout(() => reload().catch(complain), TYPING_MS);
  });
  search.addEventListener("keydown", (event) => {
    if (!["ArrowDown", "Enter"].includes(event.key)) return;
    event.preventDefault();
    list.firstElementChild?.focus();
  });
  await reload();
  const bar = h("div.bar", search, total, button("New note", () => newNote(within), "primary"));
  return {
    element: h("div.columns", filters, h("section", bar, list, end)),
    // Reloading a list that was paged through would lose the reader's place.
    refresh: () => list.childElementCount <= PAGE && reload(),
    shown: () => find && search.focus(),
    keys: { "/": () => search.select(), j: () => step(list.children, 1), k: () => step(list.children, -1) },
  };
}

function noteRow(note) {
  const link = href("note", note.address);
  const marks = [note.pinned && chip("pinned", "amber"), note.verified && chip("verified", "green")];
  return h(
    "a.note-row",
    { href: link, "data-key": link },
    h("div.title", h("span.name", note.name), scopeChip(note.address), marks, facts(note.type, ago(note.updated))),
    h("p", withCode(note.description)),
    note.passage && !note.passage.startsWith(note.description) && h("p.passage", note.passage),
  );
}

function nothing(isNarrowed) {
  if (isNarrowed) return empty("No note matches", h("a", { href: href("memory") }, "Clear the search and filters"));
  const text = "Agents save notes as they work once you have run `morrow setup`. `morrow import` brings in what they already know.";
  return empty("No notes yet", withCode(text));
}

function newNote(within) {
  const project = parts.projectSelect(parts.chosenProject({ project: within }), null);
  project.name = "project";
  const scope = h("select", { name: "scope" }, ["project", "user", "workspace"].map((name) => h("option", name)));
  const save = async (values) => {
    const outcome = await call("memory/save", values);
    dialog.close();
    confirm([outcome], outcome.receipt, { scope: values.scope, project: values.project });
    announceChange();
  };
  const extra = h("div.buttons", field("Scope", scope), field("Project", project));
  const dialog = showDialog("New note", noteForm({}, { label: "Save", save, extra, cancel: () => dialog.close() }));
}
