"""The slider's sphere has radius 0.1, so it touches the ball at 1.1 from the origin."""

import numpy as np
import pytest

import leeway


def test_answers_are_plain_booleans_for_lists_and_arrays(slider, ball):
    validator = leeway.Validator(slider, ball, activation=0.05)
    assert validator.config_is_free([1.16, 0]) is True
    assert validator.config_is_free(np.array([0, 1.14])) is False
    assert validator.edge_is_free([-2, 1.16], np.float32([2, 1.16])) is True
    assert validator.edge_is_free([-2, 1.14], [2, 1.14]) is False
    assert validator.config_is_free([np.nan, 3]) is False


def test_edits_environments_and_inputs_are_read_at_every_call(slider):
    world = leeway.World([{"sphere": {"ball": {"radius": 1}}}, {}], "cpu")
    enabled = np.ones((1, 1), np.uint8)
    validator = leeway.Validator(slider, world, enable_obs_env=enabled)
    assert [validator.edge_is_free([-2, 0], [2, 0], env) for env in (0, 1, 2)] == [False, True, False]
    enabled[0, 0] = 0
    assert validator.config_is_free([0, 0])
    enabled[0, 0] = 1
    world.move("ball", [0, 3, 0, 1, 0, 0, 0])
    assert validator.config_is_free([0, 0]) and not validator.config_is_free([0, 3])


@pytest.mark.parametrize("config", [3.0, [3.0], np.full(1, 3.0), np.full((2, 2), 3.0), [3, 3, 3]])
def test_a_configuration_of_another_shape_is_refused_and_not_broadcast(slider, ball, config):
    validator = leeway.Validator(slider, ball)
    with pytest.raises(leeway.ArgumentError, match="config"):
        validator.config_is_free(config)
    with pytest.raises(leeway.ArgumentError, match="end"):
        validator.edge_is_free([3, 3], config)


def test_bad_options_are_refused_at_once(slider, ball):
    with pytest.raises(leeway.ArgumentError, match="tolerance"):
        leeway.Validator(slider, ball, tolerance=0)
    with pytest.raises(leeway.ArgumentError, match="world"):
        leeway.Validator(slider, "cell.json")
