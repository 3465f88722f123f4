"""The trainer and what each kind of model asks of it."""
