// "This was wrong": muting a rule, or exempting a command or some files from it.

import { call } from "./api.js";
import { button, h, prose, toast } from "./dom.js";

const FILE_STEP = /^(?:write|delete|read) ([^;]+)/;

export async function mute(id, project, done) {
  const { message } = await call("lift_constraint", { id, scope: "muted" }, project);
  toast(message, () => restore(id, project, done));
  await done?.();
}

export async function restore(id, project, done) {
  toast((await call("restore_constraint", { id }, project)).message);
  await done?.();
}

/** Offer both remedies for one reason of one verdict. */
export function askWhatWasWrong(event, reason) {
  const path = event.summary.match(FILE_STEP)?.[1];
  const kind = h(
    "select",
    { "aria-label": "What to exempt" },
    h("option", { value: "command" }, "Command"),
    h("option", { value: "path", selected: Boolean(path) }, "Files"),
  );
  const pattern = h("input.mono", { value: path ?? event.summary, "aria-label": "Exception", spellcheck: "false" });
  const fault = h("p.fault", { role: "alert" });
  const attempt = (work) =>
    work().then(
      () => dialog.close(),
      (error) => (fault.textContent = error.message),
    );
  const narrow = async () => {
    const request = { id: reason.constraint, [kind.value]: pattern.value };
    toast((await call("narrow_constraint", request, event.project)).message);
  };
  const dialog = h(
    "dialog",
    { onclose: () => dialog.remove() },
    h("h2", "This was wrong"),
    h("blockquote", prose(reason.rule), h("small", reason.origin)),
    h("h3", "Narrow the rule"),
    h("p", prose("It still holds for everything else. `*` stands for anything.")),
    h(
      "form.row",
      { onsubmit: (submit) => (submit.preventDefault(), attempt(narrow)) },
      kind,
      pattern,
      h("button.primary", "Exempt"),
    ),
    h("h3", "Or mute it"),
    h("p", "It stops nothing until you unmute it under Rules. Your files are not changed."),
    fault,
    h(
      "div.row.apart",
      button("Mute the rule", () => attempt(() => mute(reason.constraint, event.project))),
      button("Cancel", () => dialog.close(), "quiet"),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
}
