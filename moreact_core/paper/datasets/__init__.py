"""Readers of the research datasets, as they are downloaded."""
