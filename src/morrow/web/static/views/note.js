// One note: its text, where it came from, whom it reached, and its history.

import { unifiedDiff } from "../diff.js";
import { fill, h, keepingFocus, rendered, showDialog } from "../dom.js";
import { field, form, noteForm } from "../editor.js";
import * as parts from "../parts.js";
import { act, confirm } from "../receipts.js";
import { call } from "../rpc.js";
import { sourceLine } from "../source.js";
import { announceChange, href, hrefWith, latestOnly } from "../state.js";

const { actorName, ago, button, chip, facts, hostName, panel, scopeChip, sessionLink, withCode } = parts;
const ORIGINS = { owner: "You wrote it", approved: "You approved it", agent: "An agent, not reviewed" };
const CHANNELS = { brief: "in the brief", recall: "with a prompt", search: "by a search", read: "read in full" };
const VERSIONS = 100;

export default async function noteView({ tab = "", ...address }) {
  const element = h("div.note");
  const content = h("div.box");
  let note;

  const load = () =>
    Promise.all([
      call("browse/note", address),
      tab === "history" && call("browse/versions", { ...address, limit: VERSIONS }),
    ]);
  const refresh = latestOnly(load, ([found, versions]) => {
    if (content.querySelector("form")) return;
    note = found;
    fill(content, versions ? history(note, versions) : text(note, tab));
    const tabs = parts.filterGroup("Show", "tab", [["", "Note"], ["source", "Markdown"], ["history", "History"]]);
    keepingFocus(() => fill(element, header(note, edit), h("section", tabs, content), h("aside", about(note))));
  });

  function edit() {
    if (note.deleted || content.querySelector("form")) return;
    const close = () => {
      fill(content);
      announceChange();
    };
    const save = async (values) => {
      const outcome = await call("memory/edit", { ...note.address, revision: note.revision, ...values });
      confirm([outcome], outcome.receipt, note.address);
      close();
    };
    fill(content, noteForm(note, { label: "Save", save, cancel: close }));
    content.querySelector("textarea").focus();
  }

  await refresh();
  return { element, refresh, keys: { e: edit } };
}

function header(note, edit) {
  const { address } = note;
  const change = (method, params) => () => act(method, [{ ...address, ...params }], { address });
  const revoke = () => act("memory/reject", [{ id: note.approval, project: address.project }], { address });
  const buttons = [
    button(["Edit", h("kbd", "e")], edit),
    button(note.pinned ? "Unpin" : "Pin", change("memory/edit", { pin: !note.pinned })),
    button("Move", () => move(note)),
    note.approval && button("Revoke", revoke, "danger"),
    button("Delete", change("memory/delete"), "danger"),
  ].filter(Boolean);
  buttons.forEach((each, index) => (each.dataset.key = `action-${index}`));
  const marks = [note.pinned && chip("pinned", "amber"), note.verified && chip("verified", "green")];
  const gone = ["This note is no longer here. ", h("a", { href: hrefWith({ tab: "history" }) }, "Its history"), " can restore it."];
  return h(
    "header",
    h("div.title", h("h1.name", note.name), scopeChip(address), marks),
    !note.deleted && h("div.actions", buttons),
    !note.body.startsWith(note.description) && h("p.lead", withCode(note.description)),
    (note.deleted || note.warning) && h("p.notice", note.deleted ? gone : parts.capitalised(note.warning)),
  );
}

function text(note, tab) {
  if (tab === "source") return h("pre.plain-text", note.body);
  const element = rendered(note.html);
  for (const link of element.querySelectorAll("a[data-note]")) {
    link.href = href("note", note.links[link.dataset.note].address);
  }
  return element;
}

function history(note, versions) {
  const { address } = note;
  return versions.map((version, index) => {
    const { revision, session } = version;
    const restore = () => act("memory/restore", [{ ...address, revision }], { address });
    const by = facts(parts.capitalised(actorName(version)), session && sessionLink(session), ago(version.time));
    const action = revision && (index ? button("Restore", restore) : chip("current", "green"));
    const heading = h("header.row", h("div.grow", h("div.summary", version.summary), by), action);
    return h("article.version", heading, unifiedDiff(version.diff));
  });
}

function about(note) {
  const details = {
    type: note.type,
    origin: ORIGINS[note.origin],
    topic: note.topic,
    created: ago(note.created),
    updated: ago(note.updated),
    expires: note.expires,
    ...note.rules,
    cites: note.citations.map(({ cited, state }) => h("p", h("code", cited), ` ${state}`)),
    relations: note.relations.map((relation) => h("p", relation)),
  };
  const rows = Object.entries(details).filter(([, value]) => value && value.length !== 0);
  const reached = ({ session, host, channel, time }) =>
    h("p", hostName(host), " ", session !== "unknown" && sessionLink(session), facts(CHANNELS[channel], ago(time)));
  const or = (items, otherwise) => (items.length ? items : h("p.muted", otherwise));
  return [
    panel("About", h("dl.details", rows.map(([key, value]) => [h("dt", key), h("dd", value)]))),
    panel("Sources", or(note.sources.map(sourceLine), "None recorded.")),
    panel("Sessions it reached", or(note.reached.map(reached), "No session has been given it yet.")),
  ];
}

function move({ address }) {
  const scopes = h("datalist", { id: "scopes" }, ["user", "project", "workspace"].map((scope) => h("option", scope)));
  const project = parts.projectSelect(parts.chosenProject(address), null);
  project.name = "project";
  const controls = [
    field("Name", h("input", { name: "new_name", value: address.name, required: true })),
    field("Scope: user, project, workspace or skill:NAME", h("input", { name: "new_scope", value: address.scope, list: "scopes" })),
    scopes,
    !address.project && field("Project, for project or workspace scope", project),
  ];
  const save = async (values) => {
    const outcome = await call("memory/move", { ...address, ...values });
    const moved = { ...address, name: outcome.name, scope: outcome.scope, project: values.project ?? address.project };
    dialog.close();
    confirm([outcome], outcome.receipt);
    location.hash = href("note", moved);
  };
  const dialog = showDialog("Move or rename", form(controls, { label: "Move", save, cancel: () => dialog.close() }));
}
