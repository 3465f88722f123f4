# For adding a studio's own pairs to the shipped model: moreact train fine-tune --init default
extends: default
recipe:
  rehearsed_takes: 3
fit:
  steps: 600
  batch: 16
  learning_rate: 1.0e-4
  weight_decay: 0.0
  ema: 0.99
  log_every: 20
  validate_every: 100
  checkpoint_every: 50
