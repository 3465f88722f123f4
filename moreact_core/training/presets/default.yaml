# The model that ships in the package, before it is distilled.
family: default
recipe:
  trajectory: {width: 256, blocks: 8, heads: 4, patch: 4, words: 4, dropout: 0.1}
  body: {width: 384, blocks: 8, heads: 6, patch: 2, clock: true, words: 3}
  critic: {width: 160, blocks: 3, heads: 4, patch: 4, words: 2, dropout: 0.15}
  trajectory_lengths: {160: 1}
  body_lengths: {160: 1}
  compile_blocks: true
  sampling:
    trajectory_guidance: 2.2
    trajectory_eta: 1.0
    trajectory_candidates: 3
    height_guidance: 1.5
    body_guidance: 2.0
    guided_steps: 7
    free_steps: 4
    draws: 2
fit:
  steps: 40000
  batch: 256
  optimizer: muon
  learning_rate: 1.0e-3
  betas: [0.9, 0.99]
  weight_decay: 0.1
  warm_up: 0.02
  decay: linear
  decay_share: 0.7
  cuda_graph: true
  log_every: 500
  validate_every: 5000
  checkpoint_every: 1000
stages:
  trajectory: {batch: 512}
  critic: {steps: 3000, validate_every: 500}
