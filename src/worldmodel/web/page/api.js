// Calling the daemon's operations.

const GONE = "The daemon that served this page has stopped. Run `worldmodel dashboard` again.";
const NO_TOKEN = "This address has no valid token. Run `worldmodel dashboard`, and open the one that it prints.";

async function post(path, body, token) {
  const request = { method: "POST", headers: { Authorization: `Bearer ${token}` }, body: JSON.stringify(body) };
  const response = await fetch(path, request).catch(() => Promise.reject(new Error(GONE)));
  if (response.status === 401) throw new Error(NO_TOKEN);
  const result = await response.json();
  if (!response.ok) throw new Error(result.error);
  return result;
}

/** Take the token out of the address bar, and keep one for this tab alone. */
export async function enter() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  history.replaceState(null, "", "#/rules");
  sessionStorage.clear();
  sessionStorage.token = (await post("/session", {}, token)).token;
}

export const call = (operation, request = {}, project = sessionStorage.project ?? "") =>
  post(`/api/${operation}?${new URLSearchParams({ project })}`, request, sessionStorage.token);

/** Repeat something while the page is visible, until the signal ends it. A hidden tab asks nothing of the daemon. */
export async function every(seconds, signal, work) {
  while (true) {
    await new Promise((resolve) => setTimeout(resolve, seconds * 1000));
    if (signal?.aborted) return;
    if (!document.hidden) await work().catch(() => {}); // The header's own check reports a daemon that has gone.
  }
}

/** Wraps an async function so that a slow answer cannot overwrite a newer one. */
export function latest(ask, show) {
  let turn = 0;
  return async (...words) => {
    const mine = ++turn;
    const answer = await ask(...words);
    if (mine === turn) show(answer);
  };
}
