"""A PydanticAI agent that is told the project's rules, held to them, and remembered. Run it in a project.

The model is scripted, so it needs no key: give `Agent` your own.
"""

from pydantic_ai import Agent, ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel

from worldmodel.integrations.pydantic_ai import WorldModel

STEPS = [
    ToolCallPart("shell", {"command": "npm install"}),
    ToolCallPart("shell", {"command": "pnpm install"}),
    ToolCallPart("record_fact", {"text": "A fresh install takes about a minute."}),
    TextPart("Installed."),
]

agent = Agent(
    FunctionModel(lambda messages, _: ModelResponse([STEPS[len(messages) // 2]])), capabilities=[WorldModel()]
)


@agent.tool_plain
def shell(command: str) -> str:
    """Run a command."""
    return f"(pretended to run {command})"


if __name__ == "__main__":
    messages = agent.run_sync("Install the dependencies.").all_messages()
    print(messages[0].instructions)
    for part in (part for message in messages for part in message.parts):
        print(f"{part.part_kind}: {getattr(part, 'content', None) or part.args}")
