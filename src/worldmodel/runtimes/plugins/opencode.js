/** A subagent has a session of its own, whose prompts a model writes. Its events count under its parent. */
function teller(cwd, parentOf, show) {
  const parents = new Map();
  return async (event, id, fields) => {
    if (!parents.has(id)) parents.set(id, await parentOf(id).catch(() => undefined));
    const parent = parents.get(id);
    if (parent && event === "post_llm_call") return {};
    const reply = await ask(event, { session_id: parent ?? id, agent_id: parent && id, cwd, ...fields });
    if (reply.notice) show(reply.notice);
    return reply;
  };
}

/** Version 1. */
async function server({ client, directory }) {
  const parentOf = async (id) => (await client.session.get({ path: { id } })).data.parentID;
  const toast = (message) => client.tui.showToast({ body: { message, variant: "warning" } }).catch(() => {});
  const tell = teller(directory, parentOf, process.argv.includes("run") ? console.error : toast);
  const call = (input, args) => ({ tool_name: input.tool, tool_input: args, tool_use_id: input.callID });
  const lastWords = new Map();
  return {
    async "chat.message"({ sessionID }, { message, parts }) {
      const prompt = textOf(parts.filter((part) => !part.synthetic));
      const { context } = await tell(prompt ? "pre_llm_call" : "pre_api_request", sessionID, { prompt });
      const id = `${parts.at(-1)?.id ?? "prt_"}w`; // Parts are sorted by id.
      if (context) parts.push({ id, sessionID, messageID: message.id, type: "text", text: context, synthetic: true });
    },
    async "tool.execute.before"(input, { args }) {
      const { reason } = await tell("pre_tool_call", input.sessionID, call(input, args));
      if (reason) throw new Error(reason);
    },
    async "tool.execute.after"(input, output) {
      const exit_code = output?.metadata?.exit;
      const result = { exit_code, tool_response: exit_code === undefined ? "" : output.output };
      const { context } = await tell("post_tool_call", input.sessionID, { ...call(input, input.args), ...result });
      if (context && output?.content) output.content.push({ type: "text", text: context });
      else if (context && output) output.output += `\n\n${context}`;
    },
    async "experimental.session.compacting"({ sessionID }) {
      await tell("compacted", sessionID);
    },
    async "experimental.text.complete"({ sessionID }, { text }) {
      lastWords.set(sessionID, text);
    },
    async event({ event }) {
      if (event.type !== "session.idle") return;
      const id = event.properties.sessionID;
      const { reason } = await tell("post_llm_call", id, { last_assistant_message: lastWords.get(id) });
      lastWords.delete(id);
      const parts = [{ type: "text", text: reason, synthetic: true }];
      if (reason) await client.session.promptAsync({ path: { id }, body: { parts } });
    },
  };
}

/** Version 2. */
async function setup({ location, session, tool }) {
  if (!tool?.hook) return; // Late releases of version 1 call this too.
  const parentOf = async (sessionID) => (await session.get({ sessionID })).parentID;
  const tell = teller(location.directory, parentOf, console.error);
  const call = (event) => ({ tool_name: event.tool, tool_input: event.input, tool_use_id: event.id });
  const add = (sessionID, text, resume) => text && session.synthetic({ sessionID, text, resume });

  await session.hook("prompt", async ({ sessionID, prompt }) => {
    const { context, notice } = await tell("pre_llm_call", sessionID, { prompt: prompt.text });
    await add(sessionID, context, false);
    // This runs in a server, and reaches the user only through the model. At a turn's end that would start another.
    await add(sessionID, notice && `Tell the user: ${notice}`, false);
  });
  await tool.hook("execute.before", async (event) => {
    const { reason } = await tell("pre_tool_call", event.sessionID, call(event));
    if (reason) throw new Error(reason);
  });
  await tool.hook("execute.after", async (event) => {
    const exit_code = event.result?.metadata?.exit;
    const tool_response = exit_code === undefined ? "" : textOf(event.result.content);
    const result = { exit_code, tool_response, error: event.error?.message };
    const { context } = await tell("post_tool_call", event.sessionID, { ...call(event), ...result });
    await add(event.sessionID, context, false);
  });
  await session.hook("compaction", async ({ sessionID }) => void (await tell("compacted", sessionID)));
  await session.hook("experimental.idle", async ({ sessionID }) => {
    await add(sessionID, (await tell("post_llm_call", sessionID)).reason, true);
  });
}

export default { id: "worldmodel", server, setup };
