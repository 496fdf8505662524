// Verdicts as they are given, from every agent.

import { call, every, latest } from "./api.js";
import { badge, button, choice, clock, day, empty, h, heading, milliseconds, moment, prose, put } from "./dom.js";
import { askWhatWasWrong } from "./loosen.js";

const KEPT = 100;
const OBJECTIONS = ["deny", "ask", "warn"];

function reasonRow(event, reason) {
  return h(
    "div.reason",
    h("p", prose(reason.rule), h("small", `${reason.origin} · ${reason.why}`)),
    reason.decision !== "pass" && button("This was wrong", () => askWhatWasWrong(event, reason), "quiet"),
  );
}

function row(event, names) {
  const { reasons = [], observed, micros } = event.body;
  const isToday = day(event.at) === day(Date.now() / 1000);
  const about = [names?.get(event.project), event.runtime, micros && milliseconds(micros / 1000)];
  return h(
    `li.verdict.${event.outcome}`,
    h("time", { title: moment(event.at) }, isToday ? clock(event.at) : day(event.at)),
    badge(observed && event.outcome !== "pass" ? `would ${event.outcome}` : event.outcome, event.outcome),
    h("span.call.mono", event.summary),
    h("small.about", about.filter(Boolean).join(" · ")),
    reasons.map((reason) => reasonRow(event, reason)),
  );
}

export default async function live({ signal }) {
  const list = h("ul.card.feed");
  const nothing = empty(
    "Waiting for a verdict",
    "Each tool call appears here as your agent makes it. If none does, run `worldmodel install`, then `worldmodel doctor`.",
  );
  const view = { all_projects: false, outcomes: [] };
  let shown;

  const add = (events) => {
    const wanted = events.filter((event) => !shown.outcomes.length || shown.outcomes.includes(event.outcome));
    const rows = wanted.map((event) => row(event, shown.names)).reverse();
    list.prepend(...rows);
    [...list.children].slice(KEPT).forEach((old) => old.remove());
    shown.after = events.at(-1)?.seq ?? shown.after;
    list.hidden = !(nothing.hidden = list.children.length > 0);
    return rows;
  };
  const reload = latest(
    async (request) => {
      const { events } = await call("get_events", { ...request, limit: KEPT });
      const { projects } = request.all_projects ? await call("list_projects") : {};
      return {
        ...request,
        events,
        after: 0,
        names: projects && new Map(projects.map(({ project }) => [project.id, project.name])),
      };
    },
    (loaded) => (put(list), add((shown = loaded).events)),
  );
  await reload({ ...view });
  every(0.5, signal, async () => {
    const asked = shown;
    const { events } = await call("get_events", { all_projects: asked.all_projects, after: asked.after, limit: KEPT });
    if (asked === shown) add(events).forEach((fresh) => fresh.classList.add("fresh"));
  });

  const change = (settings) => reload({ ...Object.assign(view, settings) });
  const tools = [
    choice(["Every call", "Objections"], "Every call", (label) =>
      change({ outcomes: label === "Objections" ? OBJECTIONS : [] }),
    ),
    choice(["This project", "All projects"], "This project", (label) =>
      change({ all_projects: label === "All projects" }),
    ),
  ];
  return [heading("Live", "Every agent’s tool calls, as they are checked.", tools), list, nothing];
}
