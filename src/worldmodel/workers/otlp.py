"""The exporter's process: reads batches of timings on stdin, and gives them to the OpenTelemetry SDK.

The SDK takes its settings from the environment, and logs its failures to the file that is the only argument.
At the end of input it sends what it holds and leaves.
"""

import logging
import os
import sys
from logging.handlers import RotatingFileHandler

import msgspec
from opentelemetry.exporter.otlp.proto.http.metric_exporter import OTLPMetricExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.metrics import Histogram
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import StatusCode

from worldmodel import __version__
from worldmodel.ipc.messages.telemetry import Timing, destinations
from worldmodel.workers.processes import NICENESS

LOG_BYTES = 200_000
# The conventions' buckets begin at 10 ms, by which time nearly all of our work is over.
BUCKETS = [0.00005 * 2**power for power in range(18)]


def main() -> None:
    os.nice(NICENESS)
    log = RotatingFileHandler(sys.argv[1], maxBytes=LOG_BYTES, backupCount=1, delay=True)
    logging.basicConfig(handlers=[log], format="%(asctime)s %(message)s")
    signals = destinations(os.environ)
    ours = Resource({"service.name": "worldmodel", "service.version": __version__})
    resource = ours.merge(OTELResourceDetector().detect())
    traces = TracerProvider(resource=resource)
    if "TRACES" in signals:
        traces.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    readers = [PeriodicExportingMetricReader(OTLPMetricExporter())] if "METRICS" in signals else []
    tracer, meter = traces.get_tracer("worldmodel"), MeterProvider(readers, resource).get_meter("worldmodel")
    histograms: dict[str, Histogram] = {}
    for line in sys.stdin.buffer:
        for timing in msgspec.json.decode(line, type=list[Timing]):
            told, ended = timing.span(), int(timing.ended_at * 1e9)
            span = tracer.start_span(
                told.name, attributes=told.attributes, start_time=ended - int(timing.seconds * 1e9)
            )
            span.set_status(StatusCode.ERROR if timing.failed else StatusCode.UNSET)
            span.end(ended)
            if told.metric not in histograms:
                made = meter.create_histogram(told.metric, "s", explicit_bucket_boundaries_advisory=BUCKETS)
                histograms[told.metric] = made
            histograms[told.metric].record(timing.seconds, told.attributes)


if __name__ == "__main__":
    main()
