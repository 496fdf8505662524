// One fact: its evidence, its history, its confidence over time and its links.

import { call } from "./api.js";
import { lines } from "./charts.js";
import { badge, h, moment, percent, prose, svg } from "./dom.js";

const NEIGHBOURS = 12;
const [WIDTH, NODE_WIDTH, NODE_HEIGHT, ROW] = [900, 220, 54, 66];
const OPPOSING = new Set(["contradicts", "refutes", "supersedes"]);

const words = (name) => name.replaceAll("_", " ");

export const about = (fact) =>
  [words(fact.kind), `from ${fact.source}`, fact.observed_at.slice(0, 10), `${percent(fact.confidence)} sure`].join(
    " · ",
  );

export const labels = (fact) => [
  fact.settled && badge("settled", "pass"),
  !fact.settled && fact.verification === "supported" && badge("supported", "info"),
  fact.contradicted_by && badge("contradicted", "deny"),
  fact.labels?.map((label) => badge(label, "warn")),
];

const panel = (title, ...body) => h("section.card", h("header", h("h2", title)), h("div.body", body));
const pairs = (rows) =>
  h(
    "dl",
    rows.map(([term, ...rest]) => [h("dt", term), h("dd", rest)]),
  );

function evidence({ assertions, evidence = [], files = [], symbols = [], stale }) {
  const said = assertions.map(({ at, source, affirms = true }) => [
    affirms ? "said by" : "doubted by",
    source.name || source.runtime || source.role,
    h("small", moment(at)),
  ]);
  const cited = [
    ...evidence.map(({ kind, ref }) => [kind, ref]),
    ...files.map((f) => ["file", f]),
    ...symbols.map((s) => ["symbol", s]),
  ];
  return pairs([
    ...said,
    ...cited.map(([kind, ref]) => [kind, h("span.mono", ref)]),
    ...(stale ? [["stale", stale]] : []),
  ]);
}

function node(fact, x, y, isCentre) {
  const link = h(
    isCentre ? "a.node.centre" : "a.node",
    { href: `#/memory/${fact.id}`, title: fact.text },
    h("span", fact.text),
  );
  return svg("foreignObject", { x, y: y - NODE_HEIGHT / 2, width: NODE_WIDTH, height: NODE_HEIGHT }, link);
}

function edge(link, [x1, y1], [x2, y2], labelAt) {
  const middle = (x1 + x2) / 2;
  return svg(
    OPPOSING.has(link.relation) ? "g.edge.opposing" : "g.edge",
    svg("path", { d: `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}m-6 -4l6 4l-6 4` }),
    svg("text", labelAt, words(link.relation)),
  );
}

/** Links read from left to right: those that end at the fact, then those that start from it. */
function graph(fact, trace) {
  const others = new Map(trace.facts.map((each) => [each.id, each]));
  const [into, from] = ["target", "source"].map((end) =>
    trace.links.filter((link) => link[end] === fact.id).slice(0, NEIGHBOURS),
  );
  const height = Math.max(into.length, from.length) * ROW;
  if (!height) return h("p.faint", "No other fact is linked to this one.");
  const rowOf = (index, side) => height / 2 + (index - (side.length - 1) / 2) * ROW;
  const [centre, right] = [(WIDTH - NODE_WIDTH) / 2, WIDTH - NODE_WIDTH];
  const labelOf = (y) => (y > height / 2 ? y + 15 : y - 7);
  const left = into.map((link, index) => {
    const y = rowOf(index, into);
    return [
      edge(link, [NODE_WIDTH, y], [centre, height / 2], { x: NODE_WIDTH + 8, y: labelOf(y) }),
      node(others.get(link.source), 0, y),
    ];
  });
  const onward = from.map((link, index) => {
    const y = rowOf(index, from);
    const label = { x: right - 10, y: labelOf(y), "text-anchor": "end" };
    return [edge(link, [centre + NODE_WIDTH, height / 2], [right, y], label), node(others.get(link.target), right, y)];
  });
  return h(
    "div.graph",
    svg("svg", { viewBox: `0 0 ${WIDTH} ${height}` }, left, onward, node(fact, centre, height / 2, true)),
  );
}

export async function showFact(id) {
  const [{ view, fact, history }, trace] = await Promise.all([
    call("show_fact", { id }),
    call("trace_fact", { id, depth: 1 }),
  ]);
  const points = [...history.map(({ at, confidence }) => [at, confidence]), [Date.now() / 1000, view.confidence]];
  const changes = history
    .toReversed()
    .map(({ at, change, author }) => [change, `by ${author}`, h("small", moment(at))]);
  return [
    h("a.back", { href: "#/memory" }, "← Memory"),
    h(
      "div",
      h("h1.claim", prose(view.text)),
      h("div.row.wrap", labels(view), h("small", `${about(view)} · ${view.path} · ${view.id}`)),
    ),
    h(
      "div.columns",
      panel("Evidence", evidence(fact)),
      panel("History", pairs(changes)),
      panel("Confidence", lines([{ points, tone: "info" }], { top: 1, format: percent, when: moment })),
    ),
    panel("Links", graph(view, trace)),
  ];
}
