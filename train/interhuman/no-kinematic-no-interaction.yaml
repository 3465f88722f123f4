extends: paper
recipe:
  losses: {kinematic: 0, interaction: 0}
