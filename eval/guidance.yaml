# Not in the paper, which does not say what the unconditional pass goes without. One model, scored on validation pairs.
title: What guidance drops
evaluator: ../train/interhuman/interclip.yaml
protocol: {split: val}
rows:
  - name: Real
  - name: No guidance
    config: ../train/interhuman/moreact.yaml
    sampling: {guidance: 1}
  - name: Text
    config: ../train/interhuman/moreact.yaml
    sampling: {guided: [text]}
  - name: Text and actor
    config: ../train/interhuman/moreact.yaml
    sampling: {guided: [text, actor]}
  - name: Text, actor and trajectory
    config: ../train/interhuman/moreact.yaml
    sampling: {guided: [text, actor, trajectory]}
