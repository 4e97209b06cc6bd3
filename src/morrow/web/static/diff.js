// A comparison of two versions, in one column or side by side.

import { h } from "./dom.js";
import { counted } from "./parts.js";

const CONTEXT_LINES = 2;

export function unifiedDiff({ fields, body }) {
  const lines = body.map((stretch, index) =>
    "same" in stretch
      ? unchanged(stretch.same, index, body.length, (text) => h("div.line", text))
      : [side("del", stretch.before), side("ins", stretch.after)],
  );
  const isWhole = body.length === 1 && (body[0].before?.length === 0 || body[0].after?.length === 0);
  return h(isWhole ? "div.diff.whole" : "div.diff", fieldList(fields), lines);
}

export function splitDiff({ fields, body }, [leftTitle, rightTitle]) {
  const pair = (left, right) => h("div.pair", left ?? h("div.line.none"), right ?? h("div.line.none"));
  const differing = ({ key, before, after }) => pair(side("del", before, key), side("ins", after, key));
  const same = (text) => pair(h("div.line", text), h("div.line", text));
  return h(
    "div.diff.split",
    h("div.pair.titles", h("div", leftTitle), h("div", rightTitle)),
    fields.map(differing),
    body.map((stretch, index) =>
      "same" in stretch ? unchanged(stretch.same, index, body.length, same) : differing(stretch),
    ),
  );
}

function words(tag, spans) {
  const marked = (text, shown = text.trimEnd() || text) => [h(tag, shown), text.slice(shown.length)];
  return spans.map(([text, differs]) => (differs ? marked(text) : text));
}

function side(tag, spans, key) {
  return spans.length ? h(`div.line.${tag}`, key && h("span.key", `${key}: `), words(tag, spans)) : null;
}

function fieldList(fields) {
  const rows = fields.map(({ key, before, after }) => [
    h("dt", key),
    h(
      "dd",
      before.length > 0 && h(after.length ? "span.was" : "del", words("del", before)),
      after.length > 0 && h("span.now", words("ins", after)),
    ),
  ]);
  return rows.length > 0 && h("dl.fields", rows);
}

/** Unchanged lines, folded except where they touch a change. */
function unchanged(text, index, stretches, show) {
  const lines = text.split("\n");
  const head = index > 0 || stretches === 1 ? CONTEXT_LINES : 0;
  const tail = index < stretches - 1 ? CONTEXT_LINES : 0;
  const folded = lines.slice(head, lines.length - tail);
  if (folded.length < 4) return show(text);
  const unfold = () => fold.replaceWith(show(folded.join("\n")));
  const fold = h("button.fold", { onclick: unfold }, `Show ${counted(folded.length, "unchanged line")}`);
  return [head > 0 && show(lines.slice(0, head).join("\n")), fold, tail > 0 && show(lines.slice(-tail).join("\n"))];
}
