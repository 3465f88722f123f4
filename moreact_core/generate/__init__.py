"""From an actor and a prompt to a reaction. The default model needs no PyTorch."""
