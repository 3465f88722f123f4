extends: paper
recipe:
  losses: {softmax_sign: -1}
