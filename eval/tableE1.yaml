title: Table E.1, what the trajectory stage predicts
evaluator: ../train/interhuman/interclip.yaml
rows:
  - name: Real
    published: {top3: [0.704, 0.005], fid: [0.206, 0.009], mm_dist: [3.784, 0.001], diversity: [7.799, 0.031]}
  - name: Predicts the clean trajectory
    config: ../train/interhuman/trajectory-predicts-clean.yaml
    borrow: {body: ../train/interhuman/moreact.yaml}
    published: {top3: [0.568, 0.006], fid: [2.959, 0.030], mm_dist: [3.826, 0.001], diversity: [7.808, 0.030]}
  - name: MoReact
    config: ../train/interhuman/moreact.yaml
    published: {top3: [0.615, 0.007], fid: [2.412, 0.050], mm_dist: [3.813, 0.002], diversity: [7.775, 0.046]}
