extends: paper
recipe:
  losses: {threshold: 1000}
