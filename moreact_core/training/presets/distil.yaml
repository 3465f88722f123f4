# Makes a trained or fine-tuned model sample in four steps: moreact train distil --init RUN
extends: default
recipe:
  critic: null
  sampling: {distilled: true}
fit:
  steps: 3000
  batch: 256
  learning_rate: 3.0e-4
  weight_decay: 0.02
  ema: 0.995
  validate_every: 1000
stages:
  critic: null
