"""For LangGraph: `pip install 'worldmodel[langgraph]'`."""

from worldmodel.integrations.langgraph.nodes import MemoryNodes
from worldmodel.integrations.langgraph.saver import WorldModelSaver
from worldmodel.integrations.langgraph.store import WorldModelStore

__all__ = ["MemoryNodes", "WorldModelSaver", "WorldModelStore"]
