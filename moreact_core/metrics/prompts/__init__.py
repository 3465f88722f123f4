"""Whether a model does what prompts say, as a new user would type them."""
