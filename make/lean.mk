# Lean is about 760 MB. micromamba fetches it, unless LEAN names a folder that has bin/lean already.
LEAN = .tools/lean

.PHONY: lean

lean: .venv/.ready $(LEAN)/bin/lean
	WORLDMODEL_TEST_LEAN=$(abspath $(LEAN))/bin $(BIN)/pytest -q tests/integrations/verifiers/real_lean.py

$(LEAN)/bin/lean:
	micromamba create -y -p $(abspath $(LEAN)) -c conda-forge lean4=4.33.0
