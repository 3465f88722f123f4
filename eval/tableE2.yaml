title: Table E.2, interaction losses
evaluator: ../train/interhuman/interclip.yaml
rows:
  - name: Real
    published: {top3: [0.704, 0.005], fid: [0.206, 0.009], mm_dist: [3.784, 0.001], diversity: [7.799, 0.031]}
  - name: InterGen's loss
    config: ../train/interhuman/intergen-loss.yaml
    borrow: {trajectory: ../train/interhuman/moreact.yaml}
    published: {top3: [0.596, 0.009], fid: [3.436, 0.075], mm_dist: [3.826, 0.002], diversity: [7.887, 0.039]}
  - name: ReMoS's loss
    config: ../train/interhuman/remos-loss.yaml
    borrow: {trajectory: ../train/interhuman/moreact.yaml}
    published: {top3: [0.608, 0.007], fid: [2.817, 0.070], mm_dist: [3.819, 0.002], diversity: [7.792, 0.035]}
  - name: MoReact
    config: ../train/interhuman/moreact.yaml
    published: {top3: [0.615, 0.007], fid: [2.412, 0.050], mm_dist: [3.813, 0.002], diversity: [7.775, 0.046]}
