title: Table 2, ablations
evaluator: ../train/interhuman/interclip.yaml
rows:
  - name: Real
    published: {top3: [0.704, 0.005], fid: [0.206, 0.009], mm_dist: [3.784, 0.001], diversity: [7.799, 0.031]}
  - name: Without kinematic and interaction losses
    config: ../train/interhuman/no-kinematic-no-interaction.yaml
    borrow: {trajectory: ../train/interhuman/moreact.yaml}
    published: {top3: [0.623, 0.007], fid: [3.164, 0.062], mm_dist: [3.808, 0.001], diversity: [7.719, 0.031]}
  - name: Without interaction loss
    config: ../train/interhuman/no-interaction.yaml
    borrow: {trajectory: ../train/interhuman/moreact.yaml}
    published: {top3: [0.594, 0.005], fid: [2.456, 0.030], mm_dist: [3.816, 0.002], diversity: [7.832, 0.037]}
  - name: Without kinematic loss
    config: ../train/interhuman/no-kinematic.yaml
    borrow: {trajectory: ../train/interhuman/moreact.yaml}
    published: {top3: [0.618, 0.008], fid: [2.673, 0.020], mm_dist: [3.810, 0.002], diversity: [7.784, 0.036]}
  - name: Without threshold
    config: ../train/interhuman/no-threshold.yaml
    borrow: {trajectory: ../train/interhuman/moreact.yaml}
    published: {top3: [0.613, 0.008], fid: [3.403, 0.044], mm_dist: [3.816, 0.002], diversity: [7.796, 0.031]}
  - name: Single stage
    config: ../train/interhuman/single-stage.yaml
    published: {top3: [0.591, 0.007], fid: [2.776, 0.032], mm_dist: [3.822, 0.002], diversity: [7.761, 0.051]}
  - name: MoReact
    config: ../train/interhuman/moreact.yaml
    published: {top3: [0.615, 0.007], fid: [2.412, 0.050], mm_dist: [3.813, 0.002], diversity: [7.775, 0.046]}
