"""Operators gather options and call the plain functions in the other files."""
