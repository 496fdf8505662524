"""An OTLP/HTTP receiver on loopback, which decodes what it gets with the protocol's own schema."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from opentelemetry.proto.collector.metrics.v1.metrics_service_pb2 import ExportMetricsServiceRequest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.received.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.send_header("Content-Length", "0")
        self.end_headers()

    def log_message(self, *_):
        pass


class Collector(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url, self.received = f"http://127.0.0.1:{self.server_port}", []
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def _decoded(self, wanted, kind):
        return [kind.FromString(body) for path, _, body in list(self.received) if path == wanted]

    def spans(self):
        resources = [
            each for sent in self._decoded("/v1/traces", ExportTraceServiceRequest) for each in sent.resource_spans
        ]
        return [
            (span.name, {pair.key: pair.value.string_value for pair in span.attributes})
            for resource in resources
            for scope in resource.scope_spans
            for span in scope.spans
        ]

    def metrics(self):
        sent = self._decoded("/v1/metrics", ExportMetricsServiceRequest)
        scopes = [scope for each in sent for resource in each.resource_metrics for scope in resource.scope_metrics]
        return {metric.name for scope in scopes for metric in scope.metrics}
