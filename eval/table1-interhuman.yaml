title: Table 1, InterHuman
evaluator: ../train/interhuman/interclip.yaml
rows:
  - name: Real
    published: {top3: [0.704, 0.005], fid: [0.206, 0.009], mm_dist: [3.784, 0.001], diversity: [7.799, 0.031]}
  - name: MDM
    config: ../train/interhuman/mdm.yaml
    published: {top3: [0.532, 0.006], fid: [3.763, 0.056], mm_dist: [3.844, 0.001], diversity: [7.751, 0.021]}
  - name: MDM-GRU
    config: ../train/interhuman/mdm-gru.yaml
    published: {top3: [0.640, 0.006], fid: [12.758, 0.158], mm_dist: [3.812, 0.001], diversity: [7.640, 0.028]}
  - name: InterGen
    config: ../train/interhuman/intergen.yaml
    published: {top3: [0.631, 0.005], fid: [7.207, 0.114], mm_dist: [3.812, 0.001], diversity: [7.692, 0.038]}
  - name: InterGen*
    config: ../train/interhuman/intergen.yaml
    sampling: {inpaint: false}
    published: {top3: [0.614, 0.008], fid: [7.576, 0.178], mm_dist: [3.821, 0.002], diversity: [7.860, 0.051]}
  - name: MoReact
    config: ../train/interhuman/moreact.yaml
    published: {top3: [0.615, 0.007], fid: [2.412, 0.050], mm_dist: [3.813, 0.002], diversity: [7.775, 0.046]}
