extends: paper
recipe:
  two_stage: false
stages:
  trajectory: null
