# The model that ships in the package.
family: default
recipe:
  sampling:
    trajectory_guidance: 2.2
    trajectory_eta: 1.0
    trajectory_candidates: 3
    height_guidance: 1.5
    body_guidance: 2.0
    guided_steps: 7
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
