"""Messages every 0.1 s, whose true moments are known."""

import random

import pytest

from hw_bridge.ros.robot.stamps import Stamps


def dates(stamp_of, delay_of, count=100, **options):
    """By the moment at which each message that is believed was made."""
    stamps, moments = Stamps(**options), [number / 10 for number in range(count)]
    arrivals = sorted((moment + delay_of(moment), moment) for moment in moments)
    found = ((moment, stamps.date(round(1e9 * stamp_of(moment)), came)) for came, moment in arrivals)
    return {moment: date for moment, date in found if date is not None}


@pytest.mark.parametrize("seed", range(20))
def test_delays_do_not_change_a_date(seed):
    chance = random.Random(seed)
    offset, rate = chance.uniform(1, 2e9), 1 + chance.uniform(-5e-4, 5e-4)
    found = dates(lambda t: offset + rate * t, lambda t: 0.01 + (t > 2) * chance.uniform(0, 3))
    assert list(found) == sorted(found) and max(found) > 9
    assert all(-0.005 < date - moment < 0.025 for moment, date in found.items())


@pytest.mark.parametrize("jump", [-500, -2.03, 0.3, 1e6])
def test_a_jump_of_the_clock_costs_about_a_second(jump):
    found = dates(lambda t: 1000 + t + jump * (t > 3), lambda t: 0.01)
    assert len(found) >= 89 and all(
        date == pytest.approx(moment + 0.01, abs=1e-3) for moment, date in found.items()
    )


def test_one_wild_stamp_is_outlived():
    found = dates(lambda t: 1000 + t + 1e5 * (t == 3), lambda t: 0.01)
    assert found[9.9] == pytest.approx(9.91, abs=1e-3)


def test_old_messages_sent_again_are_no_jump():
    assert max(dates(lambda t: 1000 + round(t % 4, 1), lambda t: 0.01)) == 3.9
