extends: paper
recipe:
  losses: {kinematic: 0}
