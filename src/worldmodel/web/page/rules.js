// Each line of the instruction files and what became of it, and a box to try a command.

import { call, latest } from "./api.js";
import { badge, button, choice, counted, empty, h, heading, prose, put } from "./dom.js";
import { mute, restore } from "./loosen.js";

const PAGE = 200;
const STATUSES = ["enforced", "advice", "broken", "muted"];
const STORED = {
  user: "Added by you",
  correction: "Learned from your corrections",
  proposal: "Proposed",
  builtin: "Built in",
};
const FIRST_RULE =
  "Write “Never run npm publish” in `AGENTS.md`, or just correct your agent. " +
  "Built-in rules already guard against irreversible loss: try `git reset --hard` above.";

function tryBox() {
  const result = h("div.trial", { "aria-live": "polite" });
  const judge = latest(
    async (command) => command && call("validate_change", { command }),
    (verdict) => put(result, verdict && explanation(verdict)),
  );
  const input = h("input.mono", {
    placeholder: "Try a command. It is judged, never run.",
    "aria-label": "Try a command",
    spellcheck: "false",
    oninput: () => judge(input.value.trim()),
  });
  return {
    box: h("section.card.try", h("label", h("span.mono", "$"), input), result),
    again: () => judge(input.value),
  };
}

function explanation({ decision, reasons, actions }) {
  const lines = reasons.map((reason) =>
    h(
      "p",
      prose(reason.rule),
      h("small", prose(`${reason.origin} · This ${reason.detail} · ${reason.why}`)),
      reason.instead && h("small", prose(`Instead: ${reason.instead}`)),
    ),
  );
  const nothing = h("p", "No rule objects.", h("small", `It would ${actions.join(", then ") || "do nothing"}.`));
  return [badge(decision), h("div", lines.length ? lines : nothing)];
}

function effect({ id, severity, asks, how, why, exceptions = [] }) {
  if (!id) return why;
  const verb = severity === "advisory" ? "Warns of" : asks ? "Asks before" : "Denies";
  const except = exceptions.map((each) => `\`${each}\``).join(", ");
  return `${verb} ${how || "it"}${except && `, except ${except}`}${severity === "inviolable" ? " · inviolable" : ""}`;
}

function line(entry, reload) {
  const { id, status, violations } = entry;
  const undoable = status === "muted" || entry.exceptions;
  return h(
    `li.line.${status}`,
    h("span.number", entry.line && String(entry.line)),
    badge(status),
    h("div.text", prose(entry.text), status !== "advice" && h("small", prose(effect(entry) ?? ""))),
    h("span.hits", violations && counted(violations, "hit")),
    h(
      "span.act",
      undoable && button(status === "muted" ? "Unmute" : "Restore", () => restore(id, undefined, reload), "quiet"),
      status === "enforced" &&
        entry.severity !== "inviolable" &&
        button("Mute", () => mute(id, undefined, reload), "quiet"),
    ),
  );
}

function files(entries, reload) {
  return [...Map.groupBy(entries, (entry) => entry.file || STORED[entry.source] || entry.origin)].map(([name, lines]) =>
    h(
      "section.card",
      h("header", h(lines[0].file ? "h2.mono" : "h2", name)),
      h(
        "ul",
        lines.map((entry) => line(entry, reload)),
      ),
    ),
  );
}

export default async function rules() {
  const [list, about, trial] = [h("div.stack"), h("span"), tryBox()];
  let [entries, filter, limit] = [[], "All", PAGE];
  const draw = () => {
    const shown = entries.filter((entry) => filter === "All" || entry.status === filter.toLowerCase());
    const more = shown.length > limit && button("Show more", () => ((limit += PAGE), draw()));
    const none = entries.length
      ? empty(`Nothing is ${filter.toLowerCase()}`, "Choose All to see every line.")
      : empty("No rules yet", FIRST_RULE);
    put(list, shown.length ? files(shown.slice(0, limit), reload) : none, more);
  };
  const reload = async () => {
    const { constraints } = await call("list_constraints", { builtin: true });
    // A built-in rule is worth a line once it has fired or been loosened.
    entries = constraints.filter((e) => e.source !== "builtin" || e.violations || e.exceptions || e.status === "muted");
    // Most lines of a real file are advice, which would push what is enforced off the screen.
    entries.sort((one, other) => (one.status === "advice") - (other.status === "advice"));
    const tally = Map.groupBy(entries, (entry) => entry.status);
    const parts = STATUSES.filter((status) => tally.has(status)).map(
      (status) => `${tally.get(status).length} ${status}`,
    );
    put(about, parts.join(" · ") || "What your instruction files and corrections enforce.");
    draw();
    trial.again();
  };
  await reload();
  const filters = choice(["All", "Enforced", "Advice", "Broken"], filter, (label) => ((filter = label), draw()));
  return [heading("Rules", about, entries.length && filters), trial.box, list];
}
