// The review queue, worked by keyboard.

import { call } from "./api.js";
import { badge, button, empty, h, heading, prose, put, toast } from "./dom.js";

const BATCH = 20; // Of each kind. The queue refills with every answer.
const TONES = { contradiction: "deny", proposal: "warn", candidate: "info" };
const MOVES = { j: 1, arrowdown: 1, k: -1, arrowup: -1 };
const NEXT = "Inferred facts, proposed rules and contradictions gather here. `worldmodel reflect` looks for some now.";

const idsOf = (question) => question.statements.map((each) => each.id);
const nameOf = (question) => String(idsOf(question));
const keyed = (key, label) => [h("kbd", key), label];

function card(question, isCurrent, { select, answer }) {
  const isPair = question.statements.length > 1;
  const statements = question.statements.map(({ id, text, about }, index) =>
    h(
      "div.statement",
      isPair && h("kbd", String(index + 1)),
      h(
        "p",
        prose(text),
        h("small", about, question.kind !== "proposal" && [" · ", h("a", { href: `#/memory/${id}` }, "evidence")]),
      ),
    ),
  );
  const choices = Object.entries(question.choices).map(([key, label]) => button(keyed(key, label), () => answer(key)));
  return h(
    "li.card.question",
    { "aria-current": isCurrent && "true", onclick: () => isCurrent || select(question) },
    h("div.row", badge(question.kind, TONES[question.kind]), h("small", prose(question.note))),
    h(isPair ? "div.pair" : "div", statements),
    isCurrent && h("div.row.wrap", choices),
  );
}

export default async function review({ signal, changed }) {
  const [list, answered] = [h("ul.stack"), []];
  let [questions, place, pending] = [[], 0, Promise.resolve()];

  // Keys may come faster than answers. Each waits its turn, and then acts on whichever question is current.
  const inTurn = (work) => (pending = pending.then(work).catch((error) => toast(error.message)));
  const send = (question, choice) => call("answer_question", { kind: question.kind, ids: idsOf(question), choice });
  const moveTo = (index) => {
    place = Math.max(0, Math.min(index, questions.length - 1));
    const actions = { select: (question) => moveTo(questions.indexOf(question)), answer };
    const done = empty("Nothing waits for you", NEXT);
    put(list, questions.length ? questions.map((each, index) => card(each, index === place, actions)) : h("li", done));
    list.children[place].scrollIntoView({ block: "nearest" });
  };
  const reload = async (wanted) => {
    ({ questions } = await call("list_questions", { limit: BATCH }));
    moveTo(wanted ? questions.findIndex((each) => nameOf(each) === nameOf(wanted)) : place);
  };
  const answer = (key) =>
    inTurn(async () => {
      const question = questions[place];
      if (!question || !Object.hasOwn(question.choices, key)) return;
      const { message } = await send(question, key).finally(reload);
      answered.push(question);
      toast(message, undo);
      changed();
    });
  const undo = () =>
    inTurn(async () => {
      const question = answered.pop();
      if (!question) return toast("There is nothing to undo.");
      toast((await send(question, "u")).message);
      await reload(question);
      changed();
    });
  const press = (event) => {
    const key = event.key.toLowerCase();
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
    if (key in MOVES) (event.preventDefault(), inTurn(() => moveTo(place + MOVES[key])));
    else if (!event.repeat) key === "u" ? undo() : answer(key);
  };

  await reload();
  addEventListener("keydown", press, { signal });
  const keys = h("span.keys", h("kbd", "j"), keyed("k", "move"), keyed("u", "undo"));
  return [heading("Review", "What you accept is settled, and never expires.", keys), list];
}
