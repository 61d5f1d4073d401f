"""The schedule, the networks, the sampler and checkpoints. They meet through plain callables."""
