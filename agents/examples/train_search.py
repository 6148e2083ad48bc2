"""PPO on Search-v0: which candidates are worth a fixation, and when to move on.

python train_search.py search.onnx
"""

from training import train

from fovsim_agents.networks import CandidateScorer

SETTINGS = {
    "n_steps": 256,
    "batch_size": 64,
    "n_epochs": 8,
    "gamma": 0.85,
    "gae_lambda": 0.3,  # how many targets the later views hold is luck, so trust the critic early
    "learning_rate": lambda left: 0.001 + 0.004 * left,
    "clip_range": 0.3,
    "ent_coef": 0.003,
}

if __name__ == "__main__":
    train(
        "fovsim/Search-v0", {"attention": "kalman"}, CandidateScorer, SETTINGS, steps=4096, deterministic=True
    )
