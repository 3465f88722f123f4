extends: paper
recipe:
  losses: {interaction: 0}
