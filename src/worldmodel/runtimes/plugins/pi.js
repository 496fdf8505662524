export default function (pi) {
  const show = (ctx, text) => (ctx.hasUI ? ctx.ui.notify(text, "warning") : console.error(text));
  const message = (content) => ({ customType: "worldmodel", content, display: false });
  const call = (event) => ({ tool_name: event.toolName, tool_input: event.input, tool_use_id: event.toolCallId });
  let lastWords = "";

  async function tell(event, ctx, fields) {
    const reply = await ask(event, { session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd, ...fields });
    if (reply.notice) show(ctx, reply.notice);
    return reply;
  }

  pi.on("input", async (event, ctx) => {
    const isUsers = event.source !== "extension";
    const reply = await tell(isUsers ? "pre_llm_call" : "pre_api_request", ctx, { prompt: event.text });
    if (reply.decision) {
      show(ctx, reply.reason);
      return { action: "handled" };
    }
    if (reply.context) pi.sendMessage(message(reply.context), { deliverAs: event.streamingBehavior ?? "nextTurn" });
  });

  pi.on("tool_call", async (event, ctx) => {
    const { decision, reason } = await tell("pre_tool_call", ctx, { ...call(event), attended: ctx.hasUI });
    if (decision === "ask" && (await ctx.ui.confirm("worldmodel", reason))) return;
    if (decision) return { block: true, reason };
  });

  pi.on("tool_result", async (event, ctx) => {
    const tool_response = event.toolName === "bash" || event.isError ? textOf(event.content) : "";
    const result = event.isError ? { exit_code: 1, error: tool_response } : { exit_code: 0 };
    const reply = await tell("post_tool_call", ctx, { ...call(event), tool_response, ...result });
    if (!reply.context) return;
    const content = [...event.content, { type: "text", text: reply.context }];
    return { content, structuredContent: event.structuredContent };
  });

  pi.on("session_compact", async (_, ctx) => {
    await tell("compacted", ctx);
    const { context } = await tell("pre_api_request", ctx);
    if (context) pi.sendMessage(message(context));
  });

  pi.on("agent_end", (event) => {
    lastWords = textOf(event.messages.findLast((each) => each.role === "assistant")?.content);
  });

  pi.on("agent_before_settle", async (event, ctx) => {
    const { reason } = await tell("post_llm_call", ctx, { last_assistant_message: lastWords });
    if (!reason || event.outcome !== "completed") return;
    return { entries: [...event.entries, { type: "custom_message", ...message(reason) }], continue: true };
  });

  pi.on("session_shutdown", async (_, ctx) => void (await tell("on_session_finalize", ctx)));
}
