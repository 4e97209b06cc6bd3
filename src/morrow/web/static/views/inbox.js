// The inbox: filters on the left, proposals on the right.

import { fill, goTo, h, keepingFocus, step } from "../dom.js";
import { button, counted, empty, filterGroup, number, placeFilters, withCode } from "../parts.js";
import { act } from "../receipts.js";
import { call } from "../rpc.js";
import { href, known, latestOnly } from "../state.js";
import { ProposalCard } from "./proposal.js";

const PAGE = 50;
const MOST = 1000;

export default async function inboxView(params) {
  const inbox = new Inbox(params);
  await inbox.refresh();
  const shown = () => goTo(inbox.cards.find((card) => card.proposal.id === params.id)?.element);
  return { element: inbox.element, refresh: inbox.refresh, keys: inbox.keys(), shown };
}

class Inbox {
  cards = [];
  limit = PAGE;
  filters = h("aside");
  bar = h("div.bar");
  list = h("div.cards");
  end = h("div.end");
  element = h("div.columns", this.filters, h("section", this.bar, this.list, this.end));

  constructor({ decided, scope, within }) {
    this.query = { decided, scope, within };
    this.refresh = latestOnly(
      () => call("browse/proposals", { ...this.query, limit: this.limit }),
      (found) => keepingFocus(() => this.show(found)),
    );
  }

  get selected() {
    return this.cards.filter((card) => card.checkbox.checked);
  }

  get focused() {
    const hovered = this.cards.find((card) => card.element.matches(":hover"));
    return this.cards.find((card) => card.element.contains(document.activeElement)) ?? hovered;
  }

  keys() {
    const move = (direction) => () => step(this.list.children, direction);
    const decide = (decision) => () =>
      this.selected.length ? this.decideSelected(decision) : this.focused?.decide(decision);
    const deciding = {
      a: decide("approve"),
      r: decide("reject"),
      e: () => this.focused?.edit(),
      x: () => this.focused?.checkbox.click(),
      "*": () => this.selectAll(true),
      Escape: () => this.selectAll(false),
    };
    return { j: move(1), k: move(-1), ...(this.query.decided ? {} : deciding) };
  }

  show({ items, total, counts }) {
    this.total = total;
    const waiting = this.query.decided ? known.waiting : total;
    const states = [["", "Waiting", waiting], ["approved", "Approved"], ["rejected", "Rejected"], ["undone", "Undone"]];
    fill(this.filters, filterGroup("State", "decided", states), placeFilters(counts));
    this.showCards(items);
    this.showBar();
    const more = () => {
      this.limit = Math.min(MOST, this.limit + PAGE);
      this.refresh();
    };
    const hasMore = total > items.length && this.limit < MOST;
    fill(this.end, total ? hasMore && button(`Show more of ${number(total)}`, more) : this.nothing());
  }

  /** A card that is unchanged or being edited keeps its element, and so its focus, tick and typing. */
  showCards(items) {
    const handlers = { onSelect: () => this.showBar(), onDecided: (card) => this.dismiss(card) };
    const old = new Map(this.cards.map((card) => [card.proposal.id, card]));
    this.cards = items.map((item) => {
      const card = old.get(item.id);
      const isKept = card && (card.isEditing || JSON.stringify(card.proposal) === JSON.stringify(item));
      return isKept ? card : new ProposalCard(item, handlers);
    });
    const elements = this.cards.map((card) => card.element);
    for (const element of [...this.list.children]) if (!elements.includes(element)) element.remove();
    elements.forEach((element, index) => {
      if (this.list.children[index] !== element) this.list.insertBefore(element, this.list.children[index] ?? null);
    });
  }

  showBar() {
    const count = this.selected.length;
    const all = h("input", {
      type: "checkbox",
      "aria-label": "Select all shown",
      "data-key": "all",
      checked: count > 0 && count === this.cards.length,
      onchange: () => this.selectAll(all.checked),
    });
    all.indeterminate = count > 0 && count < this.cards.length;
    const title = `${counted(this.total, "proposal")} ${this.query.decided ?? "waiting"}`;
    const bulk = [
      button(`Reject ${count}`, () => this.decideSelected("reject"), "danger"),
      button(`Approve ${count}`, () => this.decideSelected("approve"), "approve"),
    ];
    const hint = h("span.muted.keyboard-only", h("kbd", "j"), h("kbd", "k"), " to move · ", h("kbd", "?"), " for keys");
    this.bar.hidden = !this.total;
    keepingFocus(() =>
      fill(this.bar, !this.query.decided && all, h("h1", count ? `${count} selected` : title), count ? bulk : hint),
    );
  }

  selectAll(checked) {
    for (const card of this.cards) card.checkbox.checked = checked;
    this.showBar();
  }

  dismiss(card) {
    const next = card.element.nextElementSibling ?? card.element.previousElementSibling;
    if (card === this.focused || document.activeElement === document.body) next?.focus();
    card.element.remove();
    this.cards = this.cards.filter((other) => other !== card);
  }

  async decideSelected(decision) {
    const chosen = this.selected.map(({ proposal: { id, project } }) => ({ id, project }));
    const summary = (count) => `${decision === "approve" ? "Approved" : "Rejected"} ${counted(count, "proposal")}`;
    this.selectAll(false);
    await act(`memory/${decision}`, chosen, { summary });
  }

  nothing() {
    const { decided, scope, within } = this.query;
    if (scope || within) return empty("Nothing matches", h("a", { href: href("inbox", { decided }) }, "Clear the filters"));
    if (decided) return empty(`Nothing ${decided} yet`, "Your decisions are kept here, and each can be taken back.");
    const text = "When an agent or a dream wants a change that needs your word, it appears here. Try `morrow propose`.";
    return empty("All caught up", withCode(text));
  }
}
