"""Fits the modelled verifier's rates to the real verifier, and writes them into the package.

    python -m benchmarks.modelled_verifier

One real head and one batched head look at the same signs, of many sizes, from off centre and while moving.
Only training rooms are used. `benchmarks.batch` measures the agreement in others.
"""

import json
from pathlib import Path

import gymnasium as gym
import numpy as np
from sklearn.linear_model import LogisticRegression

from fovsim.envs.vector import verifier

SIGNAGE = [
    ({"extends": "find_rooms", "signage": {"size": size, "count": 12}}, rooms)
    for size, rooms in ((0.04, 3), (0.06, 3), (0.1, 5), (0.14, 40), (0.2, 5), (0.3, 4))
] + [("track_rooms", 25)]
LOOK_ALIKES = {"images": ["fovsim:signs/exit_word_*", "fovsim:signs/exit_print_*"]}
POSTERS = [
    ({"extends": "training_rooms", "target": {"size": size, "count": 4}, "look_alikes": LOOK_ALIKES}, rooms)
    for size, rooms in ((0.05, 2), (0.1, 3), (0.2, 36), (0.35, 3))
]
LOOKS_IN_A_ROOM = 50
ONLY = np.array([0])


def looks(env_id, scenario, rooms, rng):
    """Rows of a sighting, whether it is of a target, and the real verifier's answers and score."""
    batch = gym.make_vec(env_id, 1, scenario=scenario, observations=["pose"]).unwrapped
    single, simulation, heads = batch.make_single(), batch.simulation, batch.heads
    is_steered = batch.examiner == "glance"
    for seed in rng.integers(2**31, size=rooms).tolist():
        batch.reset(seed=seed), single.reset(seed=seed)
        search, rig = single.search, batch.rig
        for _ in range(LOOKS_IN_A_ROOM):
            signs = single.truth.bodies("target" if rng.random() < 0.65 else "look_alike")
            sign = signs[rng.integers(len(signs))]
            aim = np.array(rig.aim(single.truth.centre(sign)))
            aim[:2] += rng.normal(0, rng.choice([0.15, 0.35]), 2) * rig.camera("tele").fov
            search.examiner, simulation.seen[:] = single.task.examiner(search.head), 0
            moves = [(aim, True)]
            if is_steered and rng.random() < 0.4:  # the frame is taken on the way, or while the head rings
                moves = [(aim + np.append(rng.normal(0, rng.choice([0.01, 0.05]), 2), 0), True), (aim, False)]
            for _ in range(1 if is_steered else 3):
                for goal, wait in moves:
                    search.saccade(*goal[:2], wait)
                    heads.move_to(ONLY, goal[None], wait)
                search.head.wait(0 if wait else rng.uniform(0, 0.15))
                if wait:
                    heads.times[0] = max(heads.times[0], search.head.now())
                    search.head.wait(heads.times[0] - search.head.now())
                else:
                    heads.times[0] = search.head.now()
                fixation = search.fixate()
                simulation.expose(ONLY, "tele")
                heads.times[0] = search.head.now()
                (sighting,), match = simulation.sight(ONLY), fixation.match
                if sighting["sign"] >= 0:
                    answers = match.confirmed, match.found, fixation.next_aim is not None
                    yield sighting, simulation.targets[0, sighting["sign"]], answers, match.score
                if fixation.next_aim is None:
                    break
                moves = [(np.array(rig.aim(fixation.next_aim)), True)]
    batch.close(), single.close()


def fit(features, answers):
    if answers.sum() < 5 or (~answers).sum() < 5:  # too few for a curve
        return [round(float(np.log((answers.sum() + 0.1) / ((~answers).sum() + 0.1))), 3)] + [0] * (
            features.shape[1] - 1
        )
    model = LogisticRegression(C=100, fit_intercept=False, max_iter=5000).fit(features, answers)
    return model.coef_[0].round(3).tolist()


def rates(env_id, scenarios):
    rng = np.random.default_rng(0)
    rows = [row for scenario, rooms in scenarios for row in looks(env_id, scenario, rooms, rng)]
    sightings, is_target, answers, scores = (np.array(column) for column in zip(*rows, strict=True))
    features, confirmed = verifier.features(sightings), answers[:, 0]
    outcomes = np.where(confirmed, 2, answers[:, 1])
    fitted = {"scores": [round(float(scores[outcomes == each].mean()), 3) for each in range(3)]}
    for kind, own in (("target", is_target), ("look_alike", ~is_target)):
        chosen = [own, own & ~confirmed, own & ~confirmed]
        fitted[kind] = {
            name: fit(features[chosen[column]], answers[chosen[column], column])
            for column, name in enumerate(verifier.ANSWERS)
        }
        right = (features[own] @ fitted[kind]["confirmed"] > 0) == confirmed[own]
        print(f"{env_id}, {kind}: the fit agrees on {right.mean():.1%} of {own.sum()} looks")
    return fitted


def main():
    fitted = {
        "glance": rates("fovsim/Find-v0", SIGNAGE),
        "evidence": rates("fovsim/Gaze-v0", POSTERS),
    }
    Path(verifier.__file__).with_name("rates.json").write_text(json.dumps(fitted) + "\n")


if __name__ == "__main__":
    main()
