// Sessions: what each was given and why, and what it saved and proposed.

import { act, undoChange } from "../actions.js";
import { fill, h, step } from "../dom.js";
import { PagedList } from "../list.js";
import { live } from "../live.js";
import * as parts from "../parts.js";
import { call } from "../rpc.js";
import { searchBox } from "../search.js";
import { turnList } from "../source.js";
import { href, projectTitle } from "../state.js";

const { ago, button, changeLine, chip, counted, empty, facts, hostName, noteLink, panel, scopeChip, withCode } = parts;
const CHANNELS = {
  brief: "Brief at the start",
  recall: "Recall",
  hold: "Held a command",
  search: "Search",
  read: "Read",
};
const MOMENTS = { prompt: "Recall at a prompt", call: "Recall at a tool call", failure: "Recall at a failure" };
const UNASKED = ["brief", "recall", "hold"];
const POLL_MS = 5000;

const where = ({ host, project }) => `${hostName(host)} in ${projectTitle(project)}`;

export default async function sessionsView({ id, query }) {
  const [detail, none] = [h("section.stack"), h("p.muted.end")];
  let chosen = id;
  const list = new PagedList(h("nav", { "aria-label": "Sessions" }), {
    name: () => href("sessions", { query: search.value }),
    load: (page) => call("browse/sessions", { query: search.value, ...page }),
    key: (session) => session.id,
    row: (session) => sessionRow(session, session.id === (chosen ??= session.id), search.value),
    shown: ({ items }) => fill(none, !items.length && search.value && "No session matches."),
  });
  const search = searchBox("Find a session", query, list);
  const showChosen = live(
    async () => chosen && call("browse/session", { id: chosen }),
    (run) =>
      fill(
        detail,
        run
          ? [
              heading(chosen, run),
              replay(run.deliveries.filter(({ given, left_out: leftOut }) => given.length || leftOut.length)),
              fromThisRun(run),
            ]
          : noSessions(),
      ),
  );
  const refresh = () => list.refresh().then(showChosen);
  await refresh();
  if (!chosen) fill(detail, noSessions());
  const picker = h("div.picker", { "data-key": "picker", "data-scrolls": true }, search, list.element, list.end, none);
  const move = (direction) => () => step(list.element.children, direction);
  return {
    element: h("div.columns.wide", picker, detail),
    refresh,
    pollMs: () => POLL_MS,
    keys: { "/": () => search.select(), j: move(1), k: move(-1) },
  };
}

function noSessions() {
  return empty(
    "No sessions yet",
    withCode("Once `morrow setup` has connected an agent, each of its sessions shows here with what it was given."),
  );
}

function sessionRow(session, isChosen, query) {
  const { id, opening, last, given, saved, proposed } = session;
  // What a session on another machine was given is not known here, so none is not shown as 0.
  const counts = Object.entries({ given, saved, proposed }).map(([what, count]) => count > 0 && `${count} ${what}`);
  return h(
    "a",
    { href: href("sessions", { id, query }), "aria-current": isChosen && "true" },
    h("div.summary.clamped", opening || ["Session ", h("span.id", parts.shortId(id))]),
    facts(where(session), id.includes(".") && "subagent"),
    facts(ago(last), ...counts),
  );
}

function heading(id, { summary, opening }) {
  const about = facts(summary && where(summary), h("span.id", id), summary && ["started ", ago(summary.started)]);
  return h("header", h("h1.clamped", opening || "Session"), about);
}

function fromThisRun({ changes, proposals }) {
  const proposed = (proposal) => {
    const { address, status, action, description } = proposal;
    const link = parts.proposalLink(proposal, `Proposed: ${action} ${address.name}`);
    const text = h("div.grow", h("div.summary", link), h("p.muted", withCode(description)));
    return h(
      "li.row",
      { "data-key": proposal.id, "data-row": true },
      text,
      scopeChip(address),
      parts.stateChip(status),
    );
  };
  const rows = [...changes.map((change) => changeLine(change, () => undoChange(change))), ...proposals.map(proposed)];
  return panel("What it saved", rows.length ? h("ul.rows", rows) : h("p.muted", "It saved and proposed nothing."));
}

function replay(deliveries) {
  const steps = deliveries.map((delivery, index) => {
    const { channel, moment, time, given, cause, left_out: leftOut } = delivery;
    const kind = (channel === "recall" && MOMENTS[moment]) || CHANNELS[channel];
    const title = h("div.title", h("strong", kind), facts(counted(given.length, "note"), ago(time)));
    const unknown = moment && h("p.muted.small", "No transcript on this machine shows what brought it.");
    const reasons = leftOut.map(({ name, reason }) => h("p.muted", h("span.name", name), `: ${reason}`));
    const omitted =
      reasons.length > 0 &&
      h("details.left-out", { "data-key": `left-out ${index}` }, h("summary", "Left out, and why"), reasons);
    const notes =
      given.length > 0 &&
      h(
        "div.rows",
        given.map((note) => givenNote(note, delivery, index)),
      );
    // A brief is long and the same in most sessions, so it would push the recalls out of sight.
    const shown =
      channel === "brief" && notes
        ? h("details.left-out", { "data-key": `brief ${index}` }, h("summary", "Show them"), notes)
        : notes;
    return h(
      "li",
      { "data-key": `delivery ${index}`, "data-row": true },
      title,
      cause ? h("div.cause", turnList([cause])) : unknown,
      shown,
      omitted,
    );
  });
  return panel("What it was given", steps.length ? h("ol.timeline", steps) : h("p.muted", "Nothing is on record."));
}

function givenNote(note, delivery, index) {
  const { name, description, body, address, reason, deleted, changed, revision } = note;
  const state = deleted ? chip("deleted since", "red") : changed && chip("changed since", "amber");
  const summary = h("summary", h("span.name", name), state, h("span.muted", withCode(description)));
  const footer = facts(`As it read then, at ${revision}`, noteLink(address, "Open note"));
  const text = h("details", { "data-key": `given ${index} ${name}` }, summary, h("pre.plain-text", body), footer);
  const canBeCorrected = UNASKED.includes(delivery.channel) && !deleted;
  return h(
    "div.given",
    h("div.grow", text, reason && h("p.why", "Because: ", withCode(reason))),
    canBeCorrected && corrections(note, delivery),
  );
}

function corrections({ address, wrong, muted }, { project, session }) {
  const toggle = (label, title, method, isOn, more) => {
    const element = button(label, () =>
      act([{ method, params: { project, ...address, ...more, undo: isOn }, name: address.name }]),
    );
    element.title = title;
    element.setAttribute("aria-pressed", isOn);
    return element;
  };
  return h(
    "div.actions",
    toggle("Wrong", "It did not belong here. It will take a stronger match.", "recall/wrong", wrong, {
      given_to: session,
    }),
    toggle(muted ? "Muted" : "Mute", "Leave it out of briefs and recalls.", "recall/mute", muted),
  );
}
