"""What a fit says of a robot's pairs of links."""

import pickle

import pytest

import leeway

CUBE = "<collision><geometry><box size='0.2 0.2 0.2'/></geometry></collision>"


def two_cubes(reach):
    """The cubes touch at a slide of 0.2. An empty link lies between them, so they are no neighbours."""
    return leeway.Model(
        text=f"""<robot name='cubes'><link name='post'>{CUBE}</link><link name='swivel'/>
        <link name='slider'>{CUBE}</link>
        <joint name='turn' type='continuous'><parent link='post'/><child link='swivel'/><axis xyz='1 0 0'/></joint>
        <joint name='slide' type='prismatic'><parent link='swivel'/><child link='slider'/><axis xyz='1 0 0'/>
        <limit lower='0' upper='{reach}'/></joint></robot>"""
    )


def test_a_tight_pair_is_named_with_its_loss():
    fit = two_cubes(0.5).fit(2)
    assert fit.free_share == pytest.approx(0.6, abs=0.02)
    assert fit.tight_pairs == (("post", "slider", pytest.approx((0.2 * 3**0.5 - 0.2) / 0.3, abs=0.03)),)
    assert two_cubes(0.5).fit(2, aim="loss").loss <= fit.loss
    with pytest.raises(leeway.ArgumentError, match="aim"):
        two_cubes(0.5).fit(2, aim="speed")


def test_a_pair_that_really_always_overlaps_is_disabled_with_a_warning():
    with pytest.warns(Warning, match='"post" and "slider"'):
        assert two_cubes(0.1).fit(2).disabled_pairs == (("post", "slider"),)


def test_self_shapes_are_the_checked_pairs_also_after_pickling():
    model = two_cubes(0.5)
    assert model.fit(2, self_shapes=True).loss == 0
    assert pickle.loads(pickle.dumps(model)).checked_pairs().tolist() == [[2, 3]]
