"""A simulated body on MuJoCo, which takes blows, falls, and keeps out of other bodies."""
