"""Styling, characters and the settings of a repository."""

from worldmodel.guard.content.concepts.concept import (
    JS,
    MARKUP,
    concept,
    everywhere,
    found_in,
)
from worldmodel.guard.content.languages import CODE
from worldmodel.guard.content.probe import ANYWHERE, IN_CODE, IN_STRINGS, OUTSIDE_COMMENTS, Probe

_HEX = r"#(?:[0-9a-fA-F]{8}|[0-9a-fA-F]{6}|[0-9a-fA-F]{3})\b"
_COLOUR = rf"(?:{_HEX}|\b(?:rgb|hsl)a?\(\s*\d)"
_PALETTE = "slate|gray|zinc|neutral|stone|red|orange|amber|yellow|green|emerald|teal|sky|blue|indigo|purple|pink"
# Pictographs, and the older symbols that are drawn as emoji. Arrows, ticks, bullets and box drawing are not among them.
_EMOJI = (
    r"[\x{1F000}-\x{1FAFF}\x{231A}\x{231B}\x{23E9}-\x{23F3}\x{2614}\x{2615}\x{26A1}\x{26AA}\x{26AB}\x{26BD}"
    r"\x{26C4}\x{26C5}\x{26D4}\x{2705}\x{270A}\x{270B}\x{2728}\x{274C}\x{274E}\x{2753}-\x{2755}\x{2757}\x{2764}"
    r"\x{2795}-\x{2797}\x{2B1B}\x{2B1C}\x{2B50}\x{2B55}\x{FE0F}]"
)


CONCEPTS = {
    # Styling
    "inline-style": concept(
        "inline style, inline styling, inline css, style attribute, style prop, inline style attribute",
        found_in(MARKUP, r"""\s:?(?P<at>style)=["'{]"""),
        tokens=("style={{}}", "style={{...}}", "style={{ }}", "style={{ ... }}", "style="),
    ),
    "important": concept(
        "!important, important flag, important declaration",
        found_in("css", r"!\s*important\b"),
        found_in(MARKUP, r"!important\b", IN_STRINGS),
        found_in("vue svelte astro html", r"^[ \t]*[\w-]+:[^;=?\n]*[\w%)] ?(?P<at>!important)\b"),
        tokens=("!important",),
    ),
    "hardcoded-color": concept(
        "hardcoded color, hard-coded color, hardcoded colour, hard-coded colour, hex color, hex colour, raw color, "
        "raw hex value, hex code, hex value, color literal, hardcoded hex color, hardcoded color value",
        found_in("css vue svelte astro", rf"^[ \t]*(?:[^-\s][^\n]*?)?:[^;{{}}\n]*?(?P<at>{_COLOUR})"),
        found_in(MARKUP, rf"""(?:["'\[]|: |solid )(?P<at>{_COLOUR})""", IN_STRINGS, r"""(?:href|to)=.$|\(.$"""),
    ),
    "pixel-unit": concept(
        "pixel unit, px unit, pixel value, px value",
        found_in("css", r"\b(?:[2-9]|\d[\d.]+)px\b"),  # a hairline has no other unit
        tokens=("px",),
    ),
    "arbitrary-tailwind-value": concept(
        "arbitrary tailwind value, tailwind arbitrary value, arbitrary value",
        found_in(MARKUP, r"\b[a-z]+-\[(?:#\w+|-?[\d.]+[a-z%]*)\]", IN_STRINGS),
    ),
    "palette-color": concept(
        "tailwind color, tailwind colour, tailwind palette, tailwind palette color, palette color",
        found_in(MARKUP, rf"\b(?:bg|text|border|ring|fill|stroke)-(?:{_PALETTE})-\d{{2,3}}\b", IN_STRINGS),
    ),
    "index-key": concept(
        "index key, index as key, array index as key, array indices as key, array index in key",
        found_in(JS, r"""\bkey=[{"](?:index|idx|i)[}"]"""),
    ),
    "options-api": concept("options api", found_in("vue", r"^[ \t]*(?P<at>data\(\) \{|(?:methods|computed): \{)")),
    "reactive-statement": concept("reactive statement", found_in("svelte", r"^[ \t]*(?P<at>\$): "), tokens=("$:",)),
    "event-directive": concept(
        "event directive", found_in("svelte", r"\s(?P<at>on):[a-z]+[=|\s>]"), tokens=("on:", "on:event", "on:*")
    ),
    # Characters and layout
    "emoji": concept("emoji, emoticon, emoji character, emoji icon", everywhere(_EMOJI)),
    "em-dash": concept("em-dash, emdash", everywhere("—"), tokens=("—",)),
    "en-dash": concept("en-dash", everywhere("–"), tokens=("–",)),
    "smart-quote": concept("smart quote, curly quote, typographic quote", everywhere("[‘’“”]")),
    "non-ascii": concept(
        "non-ascii, non-ascii character, non-ascii text, unicode character", everywhere(r"[^\x00-\x7f]")
    ),
    "semicolon": concept(
        "semicolon, semi-colon, trailing semicolon",
        found_in(JS, r";[ \t]*(?://.*)?$", not_after=r"^\s*[a-z-]+: [^(){}=]*$"),
        tokens=(";",),
    ),
    "tab-indentation": concept(
        "tab, tab character, tab indentation, hard tab",
        Probe(r"^\t+[^\t\n]", CODE - {"go", "make"} | {"yaml", "json"}, ANYWHERE - IN_STRINGS),
    ),
    "trailing-whitespace": concept(
        "trailing whitespace, trailing space", Probe(r"[ \t]$", CODE | {"yaml", "json", "toml"}, ANYWHERE)
    ),
    "missing-final-newline": concept("missing final newline, missing trailing newline", everywhere(r"[^\n]\z")),
    "space-indentation": concept(
        "space indentation, spaces for indentation", Probe(r"^  +[^\s*]", CODE - {"html"}, IN_CODE)
    ),
    # Repositories
    "unpinned-action": concept(
        "unpinned action, unpinned github action, mutable action tag",
        found_in("yaml", r"\buses:[ \t]*[\"']?[\w.-]+/[\w./-]+@[\w./-]{1,39}[\"']?(?:\s|$)"),
    ),
    "unpinned-third-party-action": concept(
        "unpinned third-party action",
        found_in(
            "yaml",
            r"\buses:[ \t]*[\"']?[\w.-]+(?P<at>/)[\w./-]+@[\w./-]{1,39}[\"']?(?:\s|$)",
            not_after=r"[ \"'](?:actions|github)$",
        ),
    ),
    "latest-tag": concept(
        "latest tag, latest image tag",
        found_in("dockerfile yaml", r"(?:\bFROM|\bimage:)[ \t]+\S+:latest\b"),
        tokens=(":latest",),
    ),
    "hardcoded-secret": concept(
        "hardcoded secret, hard-coded secret, hardcoded credential, hard-coded credential, hardcoded api key, "
        "hard-coded api key, hardcoded token",
        Probe(
            r"\b(?:(?:AKIA|ASIA)[A-Z2-7]{15}[A-DF-Z2-7]\b|gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{60}|xox[bp]-\d{10}"
            r"|[sr]k_live_[A-Za-z0-9]{16}|sk-(?:ant|proj)-[\w-]{24}|sk-[A-Za-z0-9]{32}|AIza[\w-]{35})"
            r"|-----BEGIN [A-Z ]*PRIVATE KEY-----(?:\\n|\s)+[A-Za-z0-9+/]{40}",
            CODE | {"yaml", "json", "toml", "xml"},
            ANYWHERE,
        ),
    ),
    "home-path": concept(
        "absolute path, hardcoded path, hard-coded path, hardcoded absolute path, machine-specific path, local path",
        Probe(r"""["'`](?P<at>/)(?:Users|home)/\w+/""", CODE | {"yaml", "json", "toml"}, OUTSIDE_COMMENTS),
    ),
    "version": concept(
        "version bump, manual version bump",
        found_in(
            "json toml yaml python xml", r"""^[ \t]{0,4}(?:"version":|(?:__)?version(?:__)? ?[=:]|<Version>) ?["']?\d"""
        ),
    ),
}
