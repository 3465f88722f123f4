# For adding a studio's own pairs to the shipped model: moreact train fine-tune --init default
extends: default
recipe:
  critic: null
  rehearsed_takes: 3
  # Short windows hold the same reaction for far less work.
  trajectory_lengths: {56: 0.3, 104: 0.4, 160: 0.3}
  body_lengths: {36: 0.62, 72: 0.3, 160: 0.08}
  compile_blocks: false
fit:
  steps: 600
  batch: 16
  learning_rate: 1.0e-4
  weight_decay: 0.0
  ema: 0.99
  log_every: 20
  validate_every: 100
  checkpoint_every: 50
stages:
  critic: null
