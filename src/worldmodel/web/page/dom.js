// Building the page. A string only ever becomes a text node, so stored text cannot become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return put(element, children);
}

/** Replace an element's children. Lists are flattened, and what is false or empty is left out. */
export function put(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

function maker(create) {
  return (selector, ...rest) => {
    const [tag, ...classes] = selector.split(".");
    const element = create(tag);
    element.classList.add(...classes.filter(Boolean));
    return fill(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
  };
}

/** `h("a.quiet", { href }, "text")`. The attributes may be left out. */
export const h = maker((tag) => document.createElement(tag));
export const svg = maker((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

/** Shows what stands between backticks as code. */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));

export const badge = (text, tone = text) => h("span", { class: `badge ${tone}` }, text);
export const button = (label, onclick, look = "") => h(`button.${look}`, { type: "button", onclick }, label);
export const empty = (title, advice) => h("div.empty", h("h2", title), h("p", prose(advice)));
export const heading = (title, about, ...tools) =>
  h("div.heading", h("div", h("h1", title), h("p", about)), h("div.tools", tools));

/** A row of buttons of which one is pressed. */
export function choice(labels, chosen, onchoose) {
  const buttons = labels.map((label) => button(label, () => (press(label), onchoose(label))));
  const press = (label) => buttons.forEach((each) => each.setAttribute("aria-pressed", each.textContent === label));
  press(chosen);
  return h("div.choice", buttons);
}

let fading;

export function toast(message, undo) {
  const box = document.getElementById("toast");
  put(box, h("div", h("span", prose(message)), undo && button("Undo", () => (put(box), undo()))));
  clearTimeout(fading);
  fading = setTimeout(() => put(box), 8000);
}

export const number = (value) => value.toLocaleString();
export const counted = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) => `${Math.round(share * 100)}%`;
export const milliseconds = (value) => `${value < 10 ? value.toFixed(2) : Math.round(value)} ms`;

const formatter = (options) => {
  let format;
  return (at) => (format ??= new Intl.DateTimeFormat([], options)).format(at * 1000);
};
export const clock = formatter({ hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
export const day = formatter({ month: "short", day: "numeric" });
export const moment = (at) => `${day(at)}, ${clock(at)}`;
