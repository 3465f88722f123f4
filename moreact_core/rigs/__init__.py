"""Any humanoid rig: which bone is which joint, and retargeting both ways."""
