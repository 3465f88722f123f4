"""Evaluators and measures."""
