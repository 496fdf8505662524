// Cline fails the run when a hook takes three seconds.
const HOOK_MS = 2500;
const LATE = { notice: "worldmodel did not answer in time, so this was not checked. Run `worldmodel doctor`." };

let cwd = process.cwd();

async function tell(event, { conversationId, parentAgentId }, fields) {
  let timer;
  const late = new Promise((resolve) => (timer = setTimeout(resolve, HOOK_MS, LATE)));
  const asked = ask(event, { session_id: conversationId, parent_agent_id: parentAgentId, cwd, ...fields });
  const reply = await Promise.race([asked, late]);
  clearTimeout(timer);
  // A plugin has no way to speak to the user but through the model.
  return { reason: reply.reason, appendContext: [reply.context, reply.notice].filter(Boolean).join("\n") || undefined };
}

function call({ toolCall, input }) {
  return { tool_name: toolCall.toolName, tool_input: input, tool_use_id: toolCall.toolCallId };
}

export default {
  name: "worldmodel",
  manifest: { capabilities: ["hooks"] },
  setup(_, context) {
    cwd = context.workspaceInfo?.rootPath ?? cwd;
    ask("started", {}); // No event of ours: it has the daemon up before the first hook.
  },
  hooks: {
    beforeRun({ snapshot }) {
      const prompt = textOf(snapshot.messages.findLast((message) => message.role === "user")?.content);
      return tell("pre_llm_call", snapshot, { prompt });
    },
    async beforeTool(context) {
      const { reason, appendContext } = await tell("pre_tool_call", context.snapshot, call(context));
      return reason ? { skip: true, reason } : { appendContext };
    },
    afterTool(context) {
      const { output, isError } = context.result;
      const tool_response = context.toolCall.toolName === "read_files" ? "" : output;
      return tell("post_tool_call", context.snapshot, { ...call(context), tool_response, error: isError });
    },
    async afterRun({ snapshot, result }) {
      await tell("post_llm_call", snapshot, { last_assistant_message: result.outputText });
    },
  },
};
