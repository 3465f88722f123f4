"""The paper's tables and figure, from training to Markdown."""
