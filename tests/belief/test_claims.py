import pytest

from worldmodel.belief import claims
from worldmodel.belief.claims import weigh
from worldmodel.belief.credibility import TrackRecord, credibility
from worldmodel.belief.odds import BeliefSettings, combine_log_odds, logit, sigmoid

said = claims.Testimony


def test_silence_is_not_a_no():
    assert weigh([]).answer == "unknown"


def test_an_agent_is_capped_however_often_it_repeats_itself():
    assert weigh([said("a", from_agent=True)] * 5).confidence == pytest.approx(0.7)


def test_independent_sources_add():
    assert weigh([said("a", 0.7), said("b", 0.7)]).confidence == pytest.approx(sigmoid(2 * logit(0.7)))


def test_a_source_may_change_its_mind():
    assert weigh([said("a"), said("a", affirms=False)]).answer == "no"


def test_a_loud_stranger_is_as_good_as_silent():
    assert weigh([said("a", credibility=credibility(TrackRecord()))]).answer == "unknown"


def test_credibility_follows_the_record():
    assert credibility(TrackRecord(wrong=5), 0.7) < 0.5 < credibility(TrackRecord(right=10))


def test_settings_bound_the_evidence():
    assert combine_log_odds([1, -1], BeliefSettings(counter_evidence_weight=2)) == -1
    assert combine_log_odds([9, 9], BeliefSettings(max_source_log_odds=1)) == 2
    assert credibility(TrackRecord(right=50), settings=BeliefSettings(source_credibility_weight=0)) == 0.5
    assert weigh([said("a", 0.7)], BeliefSettings(acceptance_threshold=1)).answer == "unknown"
