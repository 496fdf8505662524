# The real programs need Node.js 24.16 or later, which micromamba fetches unless $(RUNTIMES)/node is there already.
RUNTIMES = .tools/runtimes
RUNTIME_PACKAGES = \
	pi=@earendil-works/pi-coding-agent@1.11.0 \
	gemini=@google/gemini-cli@0.61.0 \
	opencode=opencode-ai@1.19.5 \
	opencode2=@opencode/cli@2.2.5 \
	copilot=@github/copilot@1.0.102 \
	cline=cline@3.0.65 \
	openclaw=openclaw@2026.9.6 \
	continue=@continuedev/cli@1.5.47

.PHONY: runtimes package

runtimes: .venv/.ready $(RUNTIMES)/.ready
	WORLDMODEL_TEST_ALL=1 $(BIN)/pytest -q tests/runtimes/real_runs.py

$(RUNTIMES)/.ready: make/runtimes.mk
	test -x $(RUNTIMES)/node/bin/node || micromamba create -y -p $(CURDIR)/$(RUNTIMES)/node -c conda-forge nodejs=24.16
	for each in $(RUNTIME_PACKAGES); do \
		PATH="$(CURDIR)/$(RUNTIMES)/node/bin:$$PATH" \
		npm install --no-audit --no-fund --no-package-lock --prefix $(RUNTIMES)/$${each%%=*} $${each#*=} || exit; \
	done
	$(PYTHON) -m venv $(RUNTIMES)/hermes
	$(RUNTIMES)/hermes/bin/python -m pip install --quiet 'hermes-agent[mcp]==0.19.0'
	touch $@

package: .venv/.ready
	$(BIN)/python -m scripts.package
