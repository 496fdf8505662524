"""The compiler from the prose of instruction files to rules. It uses no model.

Each stage has a module: `blocks` (Markdown), `sentences` (tokens), `pieces` and `clauses` (polarity and strength),
`targets` and `terms` (what, where and when), `statements` (headings, lead-ins and pronouns), and `rules`, which
makes patterns through `patterns/`. The words are data, in `vocabulary/`. In a long file, each block's statements and
rules are remembered, so that an edit costs only what changed.

A ban is enforced only if the phrases that qualify it are understood, or it is one of the well-known conventions in
`patterns/customs.py`. Anything else stays advice.
"""

from worldmodel.guard.prose.document import compile_text, read_instructions

__all__ = ["compile_text", "read_instructions"]
