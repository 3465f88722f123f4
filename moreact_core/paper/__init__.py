"""The MoReact paper as published, with its datasets, baselines, evaluators and tables."""
