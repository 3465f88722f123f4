"""Skeletons, motion, retargeting and file formats. Needs no PyTorch and imports no sibling folder."""
