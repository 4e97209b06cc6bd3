// Forms that keep what was typed when a save is refused.

import { fill, h } from "./dom.js";
import { button, withCode } from "./parts.js";

export const field = (label, control) => h("label.field", h("span", label), control);

/** `save` gets the named controls' values. Ctrl-Enter saves and Escape cancels. */
export function form(controls, { label, save, cancel }) {
  const problem = h("p.problem", { role: "alert" });
  const submit = h("button.primary", label);
  const onsubmit = async (event) => {
    event.preventDefault();
    if (submit.disabled) return;
    submit.disabled = true;
    try {
      await save(Object.fromEntries(new FormData(element)));
    } catch (error) {
      fill(problem, withCode(`${error.message} ${error.hint ?? ""}`));
    }
    submit.disabled = false;
  };
  const onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) element.requestSubmit();
    if (event.key === "Escape") cancel?.();
  };
  const buttons = h("div.buttons", submit, cancel && button("Cancel", cancel));
  const element = h("form", { onsubmit, onkeydown }, controls, problem, buttons);
  return element;
}

/** An unchanged description is left out, so that one made from the first line can follow the text. */
export function noteForm({ body = "", description = "" }, { save, extra, ...options }) {
  const rows = Math.min(24, Math.max(5, body.split("\n").length + Math.ceil(body.length / 200)));
  const controls = [
    field("Note, in Markdown", h("textarea", { name: "text", value: body, rows, required: true })),
    field("Description", h("input", { name: "description", value: description, placeholder: "The first line" })),
    extra,
  ];
  const changed = (values) => ({
    ...values,
    description: values.description === description ? undefined : values.description,
  });
  return form(controls, { ...options, save: (values) => save(changed(values)) });
}
