from worldmodel.belief.calibration import calibration


def test_calibration_sets_predicted_beside_observed():
    found = calibration([(0.1, False), (0.1, False), (0.1, True), (0.1, False), (1.0, True)])
    assert [(band.count, band.predicted, band.observed) for band in found.bands] == [(4, 0.1, 0.25), (1, 1.0, 1.0)]
    assert (found.brier, found.brier_of_base_rate) == (0.168, 0.24)
