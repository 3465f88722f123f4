extends: paper
recipe:
  trajectory_predicts: clean
