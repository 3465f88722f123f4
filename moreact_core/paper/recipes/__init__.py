"""What the trainer needs for each research family."""
