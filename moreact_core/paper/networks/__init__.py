"""The paper's two networks, their losses and their sampler."""
