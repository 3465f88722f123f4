# For a machine with no GPU: moreact train grow --init default gives the shipped denoisers words and manner.
extends: default
threads: 1
recipe:
  trajectory: {width: 256, blocks: 7, heads: 4, patch: 4, words: 2, dropout: 0.0}
  body: {width: 288, blocks: 6, heads: 6, patch: 2, clock: true, words: 2}
  trajectory_lengths: {56: 0.2, 104: 0.45, 160: 0.35}
  body_lengths: {36: 0.5, 72: 0.4, 160: 0.1}
fit:
  steps: 30000
  batch: 64
  learning_rate: 7.0e-4
  warm_up: 0.004
  log_every: 100
  validate_every: 1000
  checkpoint_every: 100
stages:
  critic: {steps: 6000}
