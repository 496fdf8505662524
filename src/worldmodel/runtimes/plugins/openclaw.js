// Only a prompt's hook is told the workspace. The gateway may load this file more than once.
const workspaces = (globalThis[Symbol.for("worldmodel.workspaces")] ??= new Map());

// Anyone in a chat can send a message. OpenClaw says whether they are its owner only after the prompt has been built.
const owners = (globalThis[Symbol.for("worldmodel.owners")] ??= new Set());
const sender = (ctx) => `${ctx.messageProvider}:${ctx.senderId}`;

function register(api) {
  const call = (event) => ({
    tool_name: event.toolKind ?? event.toolName, // In code mode `exec` holds JavaScript, whose own calls come here.
    tool_input: event.params,
    tool_use_id: event.toolCallId,
  });

  async function tell(event, ctx, fields) {
    const session_id = ctx.sessionId ?? ctx.sessionKey;
    if (ctx.workspaceDir) workspaces.set(session_id, ctx.workspaceDir);
    const reply = await ask(event, { session_id, cwd: workspaces.get(session_id) ?? process.cwd(), ...fields });
    if (reply.notice) api.logger.warn(reply.notice);
    return reply;
  }

  api.on("before_prompt_build", async (event, ctx) => {
    // A schedule, a heartbeat or another agent can start a turn too.
    const origin = ctx.inputProvenance?.kind ?? "external_user";
    const isTyped = (ctx.trigger ?? "user") === "user" && origin === "external_user";
    const isUsers = isTyped && (!ctx.senderId || owners.has(sender(ctx)));
    const prompt = event.currentUserMessage ?? event.prompt;
    const { context } = await tell(isUsers ? "pre_llm_call" : "pre_api_request", ctx, { prompt });
    if (context) return { prependContext: context };
  });

  api.on("before_agent_run", (event, ctx) => {
    if (event.senderIsOwner === true) owners.add(sender(ctx));
    else owners.delete(sender(ctx));
  });

  api.on("before_tool_call", async (event, ctx) => {
    const { reason } = await tell("pre_tool_call", ctx, call(event));
    if (reason) return { block: true, blockReason: reason };
  });

  api.on("after_tool_call", async (event, ctx) => {
    const exit_code = event.result?.details?.exitCode;
    const tool_response = exit_code === undefined ? "" : textOf(event.result.content);
    await tell("post_tool_call", ctx, { ...call(event), exit_code, tool_response, error: event.error });
  });

  api.on("after_compaction", async (_, ctx) => void (await tell("compacted", ctx)));

  api.on("before_agent_finalize", async (event, ctx) => {
    await tell("post_llm_call", ctx, { last_assistant_message: event.lastAssistantMessage });
  });

  api.on("session_end", async (_, ctx) => {
    await tell("on_session_finalize", ctx);
    workspaces.delete(ctx.sessionId);
  });
}

export default { id: "worldmodel", name: "worldmodel", register };
