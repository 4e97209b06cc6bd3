// What a proposal's card says: its changes, a conflict's sides, and the evidence.

import { splitDiff, unifiedDiff } from "../diff.js";
import { h } from "../dom.js";
import { actorName, ago, capitalised, chip, facts, sessionLink, withCode } from "../parts.js";
import { sourceLine } from "../source.js";

const MOST_SOURCES = 3;

export const waits = ({ status }) => ["pending", "stale"].includes(status);

/** The words on the buttons that reject and approve a conflict. */
export function conflictChoices({ sides, edits }) {
  const [{ revision, deletes, address }] = edits;
  if (edits.length > 1) return [edits.length > 2 ? "Keep all" : "Keep both", `Keep only ${address.name}`];
  const [stays, other] = sides.map(({ machine, here }) => `${here ? "this machine" : machine}’s`);
  const isNamed = stays !== other;
  return [
    revision ? `Keep ${isNamed ? stays : "the left"}` : "Leave it deleted",
    deletes ? "Delete it" : `Take ${isNamed ? other : "the right"}`,
  ];
}

function sideTitles(proposal) {
  const {
    sides,
    edits: [{ revision, deletes }],
  } = proposal;
  const title = (side, isDeletion, fallback) => {
    const where = side && [` on ${side.machine}${side.here ? " (this machine)" : ""}, `, ago(side.time)];
    return where ? [isDeletion ? "Deleted" : "Written", where] : `${fallback}${isDeletion ? ": deleted" : ""}`;
  };
  const inMemory = waits(proposal) ? "In memory now" : "In memory then";
  const left = [title(sides[0], !revision, inMemory), sides.length > 0 && ` · ${inMemory.toLowerCase()}`];
  return [left, title(sides[1], deletes, proposal.action === "conflict" ? "The other version" : "Proposed")];
}

export function changesOf(proposal) {
  const { action, edits, status } = proposal;
  const sideBySide = action === "conflict" || status === "stale";
  return [
    status === "stale" && h("p.notice", whyStale(proposal)),
    edits.map(({ address, deletes, diff }) => [
      edits.length > 1 && h("div.file", h("span.name", address.name), deletes && chip("removed", "red")),
      sideBySide ? splitDiff(diff, sideTitles(proposal)) : unifiedDiff(diff),
    ]),
  ];
}

function whyStale({ action, edits }) {
  const [{ revision, deletes }] = edits;
  if (deletes)
    return "The note has changed since its deletion was proposed. Reject this; you can still delete the note.";
  if (action === "create") return "A note of this name was saved since this was proposed. Edit it to approve it.";
  if (!revision) return "The note was deleted since this was proposed. Edit it to bring the note back.";
  return `${edits.length > 1 ? "One of these notes" : "The note"} has changed in the same place since this was proposed. Edit it to approve it.`;
}

export function evidenceOf(proposal) {
  const { id, reason, why_waiting: why, sources, sides, session, created, type } = proposal;
  const quoted = sources.filter((source) => source.quote || (source.session && source.session !== session));
  const isFlagged = why.includes("flagged");
  const more = quoted.slice(MOST_SOURCES);
  return [
    reason && h("p.reason", withCode(reason)),
    quoted.slice(0, MOST_SOURCES).map(sourceLine),
    more.length > 0 &&
      h("details", { "data-key": `sources ${id}` }, h("summary", "More sources"), more.map(sourceLine)),
    isFlagged && h("p.problem", capitalised(why.replaceAll("; flagged: ", "; "))),
    facts(
      [`By ${actorName(proposal)}`, session && [" in session ", sessionLink(session)]],
      ago(created),
      `Type: ${type}`,
      !isFlagged && !sides.length && why && [waits(proposal) ? "Waits: " : "Waited: ", withCode(why)],
    ),
  ];
}
