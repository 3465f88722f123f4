"""The paper's protocol and the networks that score it."""
