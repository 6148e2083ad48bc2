"""PPO on Gaze-v0, from pixels: where in the wide picture to point the telephoto.

python train_gaze.py gaze.onnx
"""

from training import train

from fovsim_agents.networks import HeatMap

ENV = {"observations": ("left", "visited", "recognition", "progress"), "grid": (64, 48), "max_steps": 80}
SETTINGS = {
    "n_steps": 256,
    "batch_size": 128,
    "n_epochs": 2,
    "gamma": 0.6,
    "gae_lambda": 0.9,
    "learning_rate": lambda left: 0.002 + 0.008 * left,
    "clip_range": 1.0,  # the first finds are so rare that each must count for much
    # At first a fixation loses on average. Without this bonus PPO learns to stop looking.
    "ent_coef": 0.004,
    "normalize_advantage": False,
    "vf_coef": 0.1,
}

if __name__ == "__main__":
    train("fovsim/Gaze-v0", ENV, HeatMap, SETTINGS, steps=12288, deterministic=False)
