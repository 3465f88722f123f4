# MoReact as published: section 3, section 4.1 and appendix D. docs/paper-decisions.md lists what the paper leaves open.
family: paper
recipe:
  text: clip
  frames: 300
  width: 1024
  blocks: 8
  heads: 8
  hidden: 2048
  actor_blocks: 2
  drop_condition: 0.1
  sampling_steps: 50
  guidance: 3.5
fit:
  batch: 32
  learning_rate: 1e-4
  weight_decay: 2e-5
  clip: 0.5
  cuda_graph: true
  epochs: 2000
stages:
  trajectory: {epochs: 1200}
