"""Networks, losses and their export, in PyTorch."""
