// Written by `worldmodel install`, which replaces this file. It carries events to the worldmodel daemon.
import { execFile } from "node:child_process";
import { openSync } from "node:fs";
import { createConnection } from "node:net";

const DAEMON = {};
const HOOK = Buffer.from(DAEMON.hook, "hex");
const HEADER = 6;
const ADDRESS_LIMIT = 100;
const WAIT_MS = 3000;
const CLIENT_MS = 10000;

const idle = [];
let folderDescriptor;

function connect() {
  let path = `${DAEMON.folder}/${DAEMON.socket}`;
  if (Buffer.byteLength(path) > ADDRESS_LIMIT) {
    folderDescriptor ??= openSync(DAEMON.folder, "r");
    path = `/proc/self/fd/${folderDescriptor}/${DAEMON.socket}`;
  }
  const link = { socket: createConnection({ path }), received: Buffer.alloc(0), settle() {} };
  link.socket.on("data", (chunk) => {
    const frame = (link.received = Buffer.concat([link.received, chunk]));
    if (frame.length < HEADER || frame.length < HEADER + frame.readUInt32BE(2)) return;
    link.received = Buffer.alloc(0);
    // After the header come an exit code, stdout, NUL and stderr.
    const isAnswer = frame[0] === HOOK[0] && frame[1] === HOOK[1];
    link.settle(isAnswer ? frame.toString("utf8", HEADER + 1, frame.indexOf(0, HEADER + 1)) : null);
  });
  link.socket.on("error", () => link.settle(null)).on("close", () => link.settle(null));
  link.socket.unref(); // The timer of a call in progress keeps the agent alive; an idle link must not.
  link.socket.write(Buffer.from(DAEMON.hello, "hex"));
  return link;
}

/** The daemon's reply, or null. Calls at the same time take a link each, so a slow one holds up no other. */
function viaSocket(payload) {
  return new Promise((resolve) => {
    let link = idle.pop();
    while (link?.socket.destroyed) link = idle.pop();
    link ??= connect();
    const timer = setTimeout(() => link.settle(null), WAIT_MS);
    link.settle = (reply) => {
      clearTimeout(timer);
      link.settle = () => link.socket.destroy();
      if (reply === null) link.socket.destroy();
      else idle.push(link);
      resolve(reply);
    };
    const header = Buffer.concat([HOOK], HEADER);
    header.writeUInt32BE(payload.length, 2);
    link.socket.write(Buffer.concat([header, payload]));
  }).catch(() => null);
}

/** The hook client starts or replaces the daemon, and knows what to say when it cannot. */
function viaClient(payload) {
  return new Promise((resolve, reject) => {
    const [program, ...args] = DAEMON.client;
    const settle = (error, out) => (error ? reject(error) : resolve(out));
    const child = execFile(program, args, { timeout: CLIENT_MS }, settle);
    child.stdin.on("error", () => {}).end(payload);
  });
}

/** Gives {decision, reason, context, notice}, any of which may be absent. It never throws: that would block a tool. */
async function ask(event, fields) {
  try {
    const payload = Buffer.from(JSON.stringify({ hook_event_name: event, ...fields }));
    return JSON.parse(((await viaSocket(payload)) ?? (await viaClient(payload))) || "{}");
  } catch (error) {
    return { notice: `worldmodel could not check this (${error.code ?? error.name}). Run \`worldmodel doctor\`.` };
  }
}

/** The words in a list of content parts. */
function textOf(parts) {
  return Array.isArray(parts) ? parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n") : parts;
}
