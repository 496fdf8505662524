# The official MCP clients need a recent Node.js, which micromamba fetches unless $(MCP_TOOLS)/node is there already.
MCP_TOOLS = .tools/mcp
MCP_PACKAGES = \
	@modelcontextprotocol/inspector@2.19.0 \
	@modelcontextprotocol/conformance@0.1.16 \
	conformance-next@npm:@modelcontextprotocol/conformance@0.2.0-alpha.12

.PHONY: conformance hermes-memory

conformance: .venv/.ready $(MCP_TOOLS)/.ready
	WORLDMODEL_TEST_MCP=$(abspath $(MCP_TOOLS)) $(BIN)/pytest -q tests/web/real_clients.py

$(MCP_TOOLS)/.ready: make/integrations.mk
	test -x $(MCP_TOOLS)/node/bin/node || micromamba create -y -p $(abspath $(MCP_TOOLS))/node -c conda-forge nodejs=24
	PATH="$(abspath $(MCP_TOOLS))/node/bin:$$PATH" \
		npm install --no-audit --no-fund --no-package-lock --prefix $(MCP_TOOLS) $(MCP_PACKAGES)
	touch $@

hermes-memory: .venv/.ready .tools/runtimes/.ready
	WORLDMODEL_TEST_ALL=1 $(BIN)/pytest -q tests/integrations/real_hermes.py
