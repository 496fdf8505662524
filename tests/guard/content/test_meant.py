import pytest

from worldmodel.guard.content.meant import meant_by


@pytest.mark.parametrize(
    ("banned", "recommended", "meant"),
    [
        ("env('SITE_NAME')", "config('site.name')", ["env(x)"]),
        ("fontWeight(.bold)", "bold()", ["fontWeight(.bold)"]),
        ("waitFor('idle')", "expect(a)", ["waitFor('idle')"]),
        ("sleep(5)", "poll()", ["sleep()"]),
        ("Array.prototype.reduce", "for", [".reduce"]),
        ("Array.from", "for", ["Array.from"]),
        ("React.FC", "Props", ["React.FC", "FC"]),
        ("React.useId", "useId", ["React.useId"]),
    ],
)
def test_the_recommended_code_shows_what_matters(banned, recommended, meant):
    assert meant_by(banned, [recommended]) == meant
