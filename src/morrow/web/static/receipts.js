// Doing something, and confirming it with a receipt that can undo it.

import { h } from "./dom.js";
import { button, noteLink, withCode } from "./parts.js";
import { Refusal, callEach } from "./rpc.js";
import { announceChange } from "./state.js";

const SHOWN_MS = 10_000;
const MOST_SHOWN = 3;
const shelf = document.getElementById("receipts");
const undoable = [];

/** Call `method` for each of `paramsList`. `summary` words the receipt for several; `address` is the note to link. */
export async function act(method, paramsList, { address, summary } = {}) {
  const results = await callEach(method, paramsList).catch((error) => [error]);
  const done = results.filter((result) => !(result instanceof Error));
  const refusals = results.filter((result) => result instanceof Error);
  if (done.length) confirm(done, paramsList.length > 1 ? summary(done.length) : done[0].receipt, address);
  if (refusals.length) complain(refusals[0], refusals.length - 1);
  announceChange();
  return done;
}

export function confirm(outcomes, text, address) {
  const undo = async () => {
    if (!undoable.includes(undo)) return;
    undoable.splice(undoable.indexOf(undo), 1);
    receipt.remove();
    await undoAll(outcomes.map(({ id }) => id).reverse());
  };
  // Saving a note unchanged answers with its last change, which this receipt must not take back.
  const changed = !text.startsWith("Already");
  const link = address && noteLink({ ...address, name: outcomes[0].name }, "Open note");
  const receipt = show("done", text, link, changed && button(["Undo", h("kbd", "u")], undo));
  if (changed) undoable.push(undo);
}

export const undoLast = () => undoable.at(-1)?.();

export async function undoAll(ids) {
  const results = await callEach("memory/undo", ids.map((id) => ({ id, reopen: true }))).catch((error) => [error]);
  const refusal = results.find((result) => result instanceof Error);
  if (refusal) complain(refusal);
  else show("done", results.length > 1 ? `Undid ${results.length} decisions` : results[0].receipt);
  announceChange();
}

export function complain(error, others = 0) {
  const more = others ? ` ${others} more failed.` : "";
  show("failed", `${error.message} ${error instanceof Refusal ? (error.hint ?? "") : ""}${more}`);
}

function show(kind, text, ...actions) {
  const dismiss = h("button.quiet", { "aria-label": "Dismiss", onclick: () => receipt.remove() }, "×");
  const receipt = h(`div.receipt.${kind}`, { role: kind === "failed" && "alert" }, h("p", withCode(text)), actions, dismiss);
  shelf.append(receipt);
  if (shelf.childElementCount > MOST_SHOWN) shelf.firstElementChild.remove();
  const expire = () => (receipt.matches(":hover, :focus-within") ? setTimeout(expire, SHOWN_MS) : receipt.remove());
  if (kind === "done") setTimeout(expire, SHOWN_MS);
  return receipt;
}
