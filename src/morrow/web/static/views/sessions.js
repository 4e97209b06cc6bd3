// Sessions: what each saved and proposed, and a replay of what it was given.

import { fill, h, keepingFocus, step } from "../dom.js";
import * as parts from "../parts.js";
import { undoAll } from "../receipts.js";
import { call } from "../rpc.js";
import { href, latestOnly, projectTitle } from "../state.js";

const { ago, button, changeLine, chip, counted, empty, facts, hostName, noteLink, panel, scopeChip, withCode } = parts;
const CHANNELS = { brief: "Brief at the start", recall: "Recall for a prompt", search: "Search", read: "Read" };

export default async function sessionsView({ id }) {
  const element = h("div");
  const load = async () => {
    const sessions = await call("browse/sessions");
    const chosen = id ?? sessions[0]?.id;
    return { sessions, chosen, run: chosen && (await call("browse/session", { id: chosen })) };
  };
  const refresh = latestOnly(load, ({ sessions, chosen, run }) => {
    const none = "Once `morrow setup` has connected an agent, each of its sessions shows here with what it was given.";
    if (!chosen) return fill(element, empty("No sessions yet", withCode(none)));
    const list = h("nav.picker", { "aria-label": "Sessions" }, sessions.map((each) => sessionRow(each, chosen)));
    const session = sessions.find((each) => each.id === chosen);
    const detail = h("section.stack", heading(chosen, session), fromThisRun(run), replay(run.deliveries));
    keepingFocus(() => fill(element, h("div.columns.wide", list, detail)));
  });
  await refresh();
  const move = (direction) => () => step(element.querySelectorAll(".picker a"), direction);
  return { element, refresh, keys: { j: move(1), k: move(-1) } };
}

function sessionRow({ id, host, project, last, given, saved, proposed }, chosen) {
  return h(
    "a",
    { href: href("sessions", { id }), "aria-current": id === chosen && "true", "data-key": id },
    h("div.summary", `${hostName(host)} in ${projectTitle(project)}`),
    facts(ago(last), `${given} given`, saved > 0 && `${saved} saved`, proposed > 0 && `${proposed} proposed`),
  );
}

function heading(id, session) {
  const title = session ? `${hostName(session.host)} in ${projectTitle(session.project)}` : "Session";
  return h("header", h("h1", title), facts(h("span.id", id), session && ["started ", ago(session.started)]));
}

function fromThisRun({ changes, proposals }) {
  const proposed = (proposal) => {
    const { address, status, action, description } = proposal;
    const link = parts.proposalLink(proposal, `Proposed: ${action} ${address.name}`);
    const text = h("div.grow", h("div.summary", link), h("p.muted", withCode(description)));
    return h("li.row", text, scopeChip(address), parts.stateChip(status));
  };
  const rows = [
    ...changes.map((change) => changeLine(change, button("Undo", () => undoAll([change.id])))),
    ...proposals.map(proposed),
  ];
  return panel("From this run", rows.length ? h("ul.rows", rows) : h("p.muted", "It saved and proposed nothing."));
}

function replay(deliveries) {
  const steps = deliveries.map(({ channel, time, given, left_out: leftOut }) => {
    const title = h("div.title", h("strong", CHANNELS[channel] ?? channel), facts(counted(given.length, "note"), ago(time)));
    const reasons = leftOut.map(({ name, reason }) => h("p.muted", h("span.name", name), `: ${reason}`));
    const omitted = reasons.length > 0 && h("details.left-out", h("summary", "Left out, and why"), reasons);
    return h("li", title, given.length > 0 && h("div.rows", given.map(givenNote)), omitted);
  });
  return panel("What it was given", steps.length ? h("ol.timeline", steps) : h("p.muted", "Nothing is on record."));
}

function givenNote({ name, description, body, address, changed, revision }) {
  const summary = h("summary", h("span.name", name), changed && chip("changed since", "amber"), h("span.muted", description));
  const footer = facts(`As it read then, at ${revision}`, noteLink(address, "Open note"));
  return h("details.given", summary, h("pre.plain-text", body), footer);
}
