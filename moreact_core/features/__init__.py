"""Motion as the numbers that networks read and write."""
