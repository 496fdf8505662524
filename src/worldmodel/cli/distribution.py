"""How a project's facts are spread, as `tree` and `heatmap` draw it."""

from collections import Counter, defaultdict

from worldmodel.ipc.client import Client
from worldmodel.ipc.messages.memory import GetHealthReport

Distribution = dict[str, dict[str, dict[str, int]]]
"""Counts by layer, topic and kind, the largest topics first."""

NO_FACTS = 'No facts yet. Add one with: worldmodel add "Staging is deployed on Fridays"'


def distribution(client: Client) -> Distribution:
    layers: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for each in client.call(GetHealthReport()).counts:
        if each.lifecycle == "accepted" and each.verification != "refuted":
            layers[each.layer][each.topic][each.kind] += each.count
    return {
        layer: {topic: dict(kinds) for topic, kinds in sorted(topics.items(), key=lambda item: -item[1].total())}
        for layer, topics in sorted(layers.items())
    }
