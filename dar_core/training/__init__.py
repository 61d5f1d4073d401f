"""Training a denoiser: examples, losses and the loop."""
