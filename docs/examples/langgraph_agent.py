"""A LangGraph agent that is told the project's rules, held to them, and remembered. Run it in a project.

The model is scripted, so it needs no key: put your own chat model in `think`.
"""

from langchain_core.messages import AIMessage, SystemMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from worldmodel.integrations.langgraph import MemoryNodes, WorldModelSaver, WorldModelStore


class State(MessagesState):
    memory: str


@tool
def shell(command: str) -> str:
    """Run a command."""
    return f"(pretended to run {command})"


def scripted_model(messages):
    last = messages[-1]
    if last.type == "tool" and last.status == "success":
        return AIMessage("Installed.")
    command = "pnpm install" if last.type == "tool" else "npm install"
    return AIMessage("", tool_calls=[{"name": "shell", "args": {"command": command}, "id": str(len(messages))}])


def think(state: State):
    return {"messages": [scripted_model([SystemMessage(state["memory"]), *state["messages"]])]}


memory = MemoryNodes()
builder = StateGraph(State)
builder.add_node("recall", memory.recall)
builder.add_node("think", think)
builder.add_node("tools", ToolNode([shell], wrap_tool_call=memory.guard))
builder.add_node("record", memory.record)
builder.add_edge(START, "recall").add_edge("recall", "think").add_edge("tools", "think")
builder.add_conditional_edges("think", tools_condition, {"tools": "tools", "__end__": "record"})
graph = builder.compile(checkpointer=WorldModelSaver(), store=WorldModelStore())

if __name__ == "__main__":
    thread = {"configurable": {"thread_id": "example"}}
    state = graph.invoke({"messages": [("user", "Install the dependencies.")]}, thread)
    print(state["memory"])
    for message in state["messages"]:
        print(f"{message.type}: {message.text or message.tool_calls[0]['args']}")
