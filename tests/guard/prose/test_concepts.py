import pytest

from worldmodel.guard.content.concepts import concepts
from worldmodel.guard.prose import compile_text
from worldmodel.guard.prose.concepts import take_concept
from worldmodel.guard.prose.lexicon import listed
from worldmodel.guard.prose.sentences import tokens_of
from worldmodel.guard.prose.tokens import Cursor


def banned(text):
    rules = (rule for rule in compile_text(text) if rule.severity == "strong")
    return [pattern.value for rule in rules for pattern in rule.patterns]


@pytest.mark.parametrize("role", ["names", "duties"])
def test_each_concept_answers_to_its_first_name(role):
    first = {key: next(listed(getattr(concept, role)), "") for key, concept in concepts().items()}
    found = {key: take_concept(Cursor(tokens_of(name)), role) for key, name in first.items() if name}
    assert {key: other for key, other in found.items() if other != key} == {}


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("Never add decorative divider comments.", ["banner-comment"]),
        ("Don't nest ternary operators.", ["nested-ternary"]),
        ("Never `await` inside a loop.", ["await-in-loop"]),
        ("No hard-coded colours.", ["hardcoded-color"]),
        ("Never hardcode ports or URLs.", ["hardcoded-port", "hardcoded-url"]),
        ("Never hide failures with empty catch blocks.", ["empty-catch"]),
        ("Never use `time.sleep` for synchronization.", ["time.sleep"]),
        ("Never use `time.sleep` for animations.", []),
        ("Never use the `Any` type.", ["Any"]),
        ("Never rename enums.", []),
        ("Do not hardcode enum values.", []),
        ("Never mock the payment gateway's clock.", []),
        ("It is a marker, not a type cast.", []),
        ("No shebang.", []),
    ],
)
def test_a_ban_names_a_concept_in_its_own_words(text, what):
    assert banned(text) == what


@pytest.mark.parametrize(
    ("text", "what"),
    [
        ("Use named exports and absolute imports.", ["default-export", "relative-import"]),
        ("Every function must have type annotations.", ["unannotated-function"]),
        ("- File names: kebab-case", ["non-kebab-file-name"]),
        ("Use functional components with TypeScript interfaces.", ["class-component"]),
        ("Use type hints to catch such slips.", []),
        ("Wrap errors with context where it helps.", []),
        ("Use runes.", ["legacy-svelte"]),
        ("Run the tests.", []),
        ("Prefer named exports.", []),
        ("Use named exports for the icons.", []),
        ("Use named exports or default exports.", []),
        ("The bundler drops unused named exports.", []),
    ],
)
def test_a_duty_rules_out_its_opposite(text, what):
    assert banned(text) == what
