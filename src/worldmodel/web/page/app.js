// The frame: the header, and which view is shown. A view is `async ({ signal, id, changed }) => nodes`.

import { call, enter, every } from "./api.js";
import { badge, empty, h, number, prose, put, toast } from "./dom.js";
import live from "./live.js";
import memory from "./memory.js";
import review from "./review.js";
import rules from "./rules.js";
import trends from "./trends.js";

const VIEWS = new Map(Object.entries({ rules, live, review, memory, trends }));
const part = (id) => document.getElementById(id);
const main = document.querySelector("main");
let leaving;

async function showHeader() {
  const overview = await call("get_overview").catch((error) => ({ problems: [error.message] }));
  put(
    part("problems"),
    overview.problems.map((problem) => h("p", prose(problem))),
  );
  if (!overview.project) return put(part("mode"));
  const mode = overview.project.ignored ? "ignored" : overview.mode;
  const waiting = overview.candidates + overview.contradictions + overview.proposals;
  document.title = `${overview.project.name} · worldmodel`;
  put(part("mode"), badge(mode, mode === "enforcing" ? "pass" : "warn"));
  put(part("waiting"), waiting && number(waiting));
}

async function showProjects() {
  const { projects } = await call("list_projects");
  const options = projects.map(({ project, current }) =>
    h("option", { value: project.id, selected: current, title: project.root }, project.name),
  );
  put(part("project"), options).hidden = false;
}

async function showView() {
  leaving?.abort();
  const { signal } = (leaving = new AbortController());
  const [, wanted, id] = location.hash.split("/");
  const name = VIEWS.has(wanted) ? wanted : "rules";
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#/${name}` ? "page" : null;
  const nodes = await VIEWS.get(name)({ signal, id, changed: showHeader }).catch((error) =>
    empty("This cannot be shown", error.message),
  );
  if (signal.aborted) return;
  put(main, nodes).dataset.view = name;
  main.querySelector("[type=search]")?.focus();
  scrollTo(0, 0);
}

async function start() {
  await enter().catch(() => {}); // Without a token every call says what to do.
  await showView();
  await Promise.allSettled([showHeader(), showProjects()]);
}

addEventListener("unhandledrejection", (event) => toast(event.reason.message));
addEventListener("hashchange", () => (location.hash.startsWith("#token=") ? start() : showView()));
part("project").addEventListener("change", (event) => {
  sessionStorage.project = event.target.value;
  history.replaceState(null, "", location.hash.split("/", 2).join("/"));
  start();
});
every(5, null, showHeader);
start();
