"""The native vector envs, which `gymnasium.make_vec` gives for Find-v0, Track-v0 and Gaze-v0."""
