extends: paper
recipe:
  losses: {interaction_kind: intergen}
