// Mistakes stopped, tokens injected and check latency over time.

import { call, latest } from "./api.js";
import { bars, lines } from "./charts.js";
import { choice, clock, day, empty, h, heading, milliseconds, number, put } from "./dom.js";

const RANGES = { "24 hours": [1, 24], "7 days": [24, 7], "30 days": [24, 30] };

async function load(range) {
  const [hours, count] = RANGES[range];
  const current = hours === 1 ? Date.now() : new Date().setHours(0, 0, 0, 0);
  const since = current / 1000 - (count - 1) * hours * 3600;
  const when = hours === 1 ? clock : (start) => day(start + 12 * 3600); // Noon is on the right day in any zone.
  return { ...(await call("get_trends", { since, hours, count })), when };
}

const tile = (name, value, note) => h("div.card.tile", h("small", name), h("strong", value), h("small", note));

function panel(title, chart, series = []) {
  const legend = series.map(({ tone, name }) => h(`small.legend.${tone}`, name));
  return h("section.card", h("header", h("h2", title), h("div.row", legend)), h("div.body", chart));
}

function draw({ periods, total, when }) {
  if (!total.checks && !total.tokens) {
    return empty(
      "Nothing in this period",
      "Once an agent has worked in this project, you will see what was stopped and what that cost. `worldmodel install` wires your agents in.",
    );
  }
  const starts = periods.map((period) => period.start);
  const counts = (name, tone) => ({ name, tone, values: periods.map((period) => period[name]) });
  const times = (name, key, tone) => ({
    name,
    tone,
    points: periods.filter((p) => p[key]).map((p) => [p.start, p[key]]),
  });
  const mistakes = [counts("stopped", "deny"), counts("warned", "warn")];
  const latency = [times("median", "p50_ms", "info"), times("p95", "p95_ms", "faint")];
  const short = (value) => `${Number(value.toFixed(2))} ms`;
  return [
    h(
      "div.tiles",
      tile("Mistakes stopped", number(total.stopped), `and ${number(total.warned)} warned about`),
      tile("Calls checked", number(total.checks), "across all agents"),
      tile("Tokens injected", number(total.tokens), "at 4 characters each"),
      tile(
        "Median check",
        total.p50_ms ? milliseconds(total.p50_ms) : "–",
        total.p95_ms && `p95 ${milliseconds(total.p95_ms)}`,
      ),
    ),
    panel("Mistakes stopped", bars(starts, mistakes, { format: number, when }), mistakes),
    h(
      "div.columns",
      panel("Tokens injected", bars(starts, [counts("tokens", "info")], { format: number, when })),
      panel("Check latency", lines(latency, { format: short, when, span: [starts[0], starts.at(-1)] }), latency),
    ),
  ];
}

export default async function trends() {
  const body = h("div.stack");
  const show = latest(load, (found) => put(body, draw(found)));
  await show("7 days");
  return [
    heading("Trends", "What it has stopped, and what that cost.", choice(Object.keys(RANGES), "7 days", show)),
    body,
  ];
}
