// Searching memory.

import { call, latest } from "./api.js";
import { choice, empty, h, heading, prose, put } from "./dom.js";
import { about, labels, showFact } from "./fact.js";

const LIMIT = 50;

// Kept while a fact is open, so that going back finds the search as it was left.
const search = { query: "", history: false };

function find({ query, history }) {
  if (query) return call("query_fact", { query, history, limit: LIMIT });
  return call("list_facts", { history, selection: { limit: LIMIT, lifecycles: history ? [] : ["accepted"] } });
}

function results({ facts }) {
  const rows = facts.map((fact) =>
    h(
      "li",
      h(
        "a.fact",
        { href: `#/memory/${fact.id}` },
        h("p", prose(fact.text)),
        h("div.row.wrap", labels(fact), h("small", about(fact))),
      ),
    ),
  );
  if (rows.length)
    return h("section.card", h("header", h("h2", search.query ? "Best matches" : "Newest")), h("ul", rows));
  if (search.query) return empty("Nothing bears on that", "Try other words, or include history.");
  return empty(
    "Nothing is remembered yet",
    'Agents record what they learn as they work. Add something yourself with `worldmodel add "Staging deploys on Fridays"`.',
  );
}

export default async function memory({ id }) {
  if (id) return showFact(id);
  const list = h("div");
  const look = latest(
    () => find(search),
    (found) => (put(list, results(found)).ariaBusy = false),
  );
  const change = (settings) => {
    Object.assign(search, settings);
    list.ariaBusy = true;
    look();
  };
  let typing;
  const input = h("input.search", {
    type: "search",
    value: search.query,
    placeholder: "Search in any words",
    "aria-label": "Search memory",
    oninput: () => {
      clearTimeout(typing);
      typing = setTimeout(() => change({ query: input.value.trim() }), 80);
    },
  });
  await look();
  const scopes = ["Current", "With history"];
  const scope = choice(scopes, scopes[Number(search.history)], (label) => change({ history: label === scopes[1] }));
  return [heading("Memory", "What is known, who said it, and whether it still holds.", scope), input, list];
}
