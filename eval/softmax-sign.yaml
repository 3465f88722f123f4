# Not in the paper: equation 6 as printed, against what its text intends.
title: The sign of the softmax in equation 6
evaluator: ../train/interhuman/interclip.yaml
rows:
  - name: Real
  - name: Softmax favours near pairs
    config: ../train/interhuman/near-softmax.yaml
    borrow: {trajectory: ../train/interhuman/moreact.yaml}
  - name: MoReact
    config: ../train/interhuman/moreact.yaml
