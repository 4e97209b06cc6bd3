// One proposal: what it changes, why, on what evidence, and the buttons that decide it.

import { splitDiff, unifiedDiff } from "../diff.js";
import { fill, h } from "../dom.js";
import { noteForm } from "../editor.js";
import * as parts from "../parts.js";
import { act, confirm, undoAll } from "../receipts.js";
import { call } from "../rpc.js";
import { sourceLine } from "../source.js";
import { announceChange } from "../state.js";

const { actorName, ago, button, chip, facts, noteLink, scopeChip, sessionLink, stateChip } = parts;
const VERBS = {
  create: "New",
  update: "Update",
  merge: "Merge",
  supersede: "Supersede",
  delete: "Delete",
  conflict: "Conflict",
};
const MOST_SOURCES = 3;

export class ProposalCard {
  constructor(proposal, { onSelect, onDecided }) {
    this.proposal = proposal;
    this.onDecided = onDecided;
    this.address = proposal.edits[0].address;
    this.waits = ["pending", "stale"].includes(proposal.status);
    this.checkbox = h("input", { type: "checkbox", "aria-label": `Select ${this.address.name}`, onchange: onSelect });
    this.content = h("div", this.changes());
    const label = `${VERBS[proposal.action]} ${this.address.name}`;
    const attributes = { tabindex: -1, "aria-label": label, "data-key": proposal.id };
    this.element = h("article.card", attributes, this.header(), this.content, this.evidence());
  }

  get isEditing() {
    return this.content.querySelector("form") !== null;
  }

  header() {
    const { action, status, repeats, edits } = this.proposal;
    const exists = edits[0].revision || status === "approved";
    return h(
      "header",
      this.waits && this.checkbox,
      h(
        "div.title",
        h(`span.verb.${action}`, VERBS[action]),
        h("h3", exists ? noteLink(this.address) : h("span.name", this.address.name)),
        edits.length > 1 && h("span.muted", `and ${edits.length - 1} more`),
        scopeChip(this.address),
        stateChip(status),
        repeats > 1 && chip(`proposed ${repeats} times`),
      ),
      h("div.actions", this.buttons()),
    );
  }

  buttons() {
    const { action, status, id } = this.proposal;
    if (status === "approved") return button("Revoke", () => this.decide("reject"), "danger");
    if (status === "rejected") return button("Reopen", () => undoAll([id]));
    if (status === "undone") return button("Approve again", () => this.decide("approve"));
    const [yes, no] = action === "conflict" ? ["Take theirs", "Keep ours"] : ["Approve", "Reject"];
    return [
      button(["Edit", h("kbd", "e")], () => this.edit()),
      button([no, h("kbd", "r")], () => this.decide("reject"), action === "conflict" ? "plain" : "danger"),
      status !== "stale" && button([yes, h("kbd", "a")], () => this.decide("approve"), "approve"),
    ];
  }

  changes() {
    const { action, edits, status } = this.proposal;
    const sideBySide = action === "conflict" || status === "stale";
    const titles = action === "conflict" ? [this.waits ? "Ours: in memory now" : "Ours", "Theirs"] : ["In memory now", "Proposed"];
    const stale = "The note has changed in the same place since this was proposed. Edit it to approve it.";
    return [
      status === "stale" && h("p.notice", stale),
      edits.map(({ address, deletes, diff }) => [
        edits.length > 1 && h("div.file", h("span.name", address.name), deletes && chip("removed", "red")),
        sideBySide ? splitDiff(diff, titles) : unifiedDiff(diff),
      ]),
    ];
  }

  evidence() {
    const { reason, why_waiting: why, sources, session, created, type } = this.proposal;
    const quoted = sources.filter((source) => source.quote || (source.session && source.session !== session));
    const isFlagged = why.includes("flagged");
    return h(
      "footer",
      reason && h("p.reason", parts.withCode(reason)),
      quoted.slice(0, MOST_SOURCES).map(sourceLine),
      quoted.length > MOST_SOURCES &&
        h("details", h("summary", "More sources"), quoted.slice(MOST_SOURCES).map(sourceLine)),
      isFlagged && h("p.problem", parts.capitalised(why.replaceAll("; flagged: ", "; "))),
      facts(
        [`By ${actorName(this.proposal)}`, session && [" in session ", sessionLink(session)]],
        ago(created),
        `Type: ${type}`,
        !isFlagged && why && [this.waits ? "Waits: " : "Waited: ", parts.withCode(why)],
      ),
    );
  }

  async decide(decision) {
    if (this.element.ariaBusy) return;
    this.element.ariaBusy = "true";
    const { id, project, edits } = this.proposal;
    const address = (decision === "approve" || edits[0].revision) && this.address;
    const done = await act(`memory/${decision}`, [{ id, project }], { address });
    this.element.ariaBusy = null;
    if (done.length) this.onDecided(this);
  }

  edit() {
    if (this.isEditing) return;
    const { id, project, edits } = this.proposal;
    const cancel = () => {
      fill(this.content, this.changes());
      this.element.focus();
      announceChange();
    };
    const save = async (values) => {
      const outcome = await call("memory/approve", { id, project, revision: edits[0].revision, ...values });
      confirm([outcome], outcome.receipt, this.address);
      this.onDecided(this);
      announceChange();
    };
    this.content.append(noteForm(this.proposal, { label: "Save and approve", save, cancel }));
    this.content.querySelector("textarea").focus();
  }
}
