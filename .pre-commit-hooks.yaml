- id: worldmodel
  name: worldmodel
  description: Check the staged changes against the rules in AGENTS.md and the other instruction files.
  entry: worldmodel check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
