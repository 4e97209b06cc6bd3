// Evidence: a quote, where it was said, and on request the turns around it.

import { fill, h } from "./dom.js";
import { ago, facts, hostName, sessionLink } from "./parts.js";
import { call } from "./rpc.js";

const SPEAKERS = { human: "You", agent: "Agent", tool: "Tool" };
const AROUND = 400;
const oneLine = (text) => text.replace(/\s+/g, " ").trim();

export function sourceLine({ host, session, time, quote }) {
  const where = facts(hostName(host), session && ["session ", sessionLink(session)], ago(time));
  return h("figure.source", quote && h("blockquote", quote), h("figcaption", where), quote && session && inSession(session, quote));
}

function inSession(id, quote) {
  const turns = h("dl.turns");
  const load = async () => {
    const found = await call("sessions/show", { id }).catch(() => ({ turns: [] }));
    fill(turns, turnsAround(found.turns, oneLine(quote)) ?? h("dd.muted", "The transcript is not on this machine, or no longer holds these words."));
  };
  return h("details", { ontoggle: (event) => event.target.open && load() }, h("summary", "Show in its session"), turns);
}

function turnsAround(turns, quote) {
  const at = turns.findIndex(({ text }) => oneLine(text).includes(quote));
  if (at < 0) return null;
  const [before, ...after] = oneLine(turns[at].text).split(quote);
  const tail = (text) => (text.length > AROUND ? `…${text.slice(-AROUND)}` : text);
  const head = (text) => (text.length > AROUND ? `${text.slice(0, AROUND)}…` : text);
  const row = (turn, words) => turn && [h("dt", SPEAKERS[turn.role]), h("dd", words(oneLine(turn.text)))];
  const isSpoken = ({ role }) => role !== "tool";
  return [
    row(turns.slice(0, at).findLast(isSpoken), tail),
    row(turns[at], () => [tail(before), h("mark", quote), head(after.join(quote))]),
    row(turns.slice(at + 1).find(isSpoken), head),
  ];
}
