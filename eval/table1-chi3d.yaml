title: Table 1, CHI3D
evaluator: ../train/chi3d/stgcn.yaml
rows:
  - name: Real
    published: {accuracy: [0.604, 0.005], fid: [0.084, 0.005], diversity: [3.995, 0.056]}
  - name: MDM
    config: ../train/chi3d/mdm.yaml
    published: {accuracy: [0.496, 0.011], fid: [13.850, 0.375], diversity: [3.997, 0.056]}
  - name: MDM-GRU
    config: ../train/chi3d/mdm-gru.yaml
    published: {accuracy: [0.345, 0.011], fid: [39.280, 1.397], diversity: [4.097, 0.089]}
  - name: InterGen
    config: ../train/chi3d/intergen.yaml
    published: {accuracy: [0.531, 0.017], fid: [46.531, 0.699], diversity: [4.082, 0.077]}
  - name: InterGen*
    config: ../train/chi3d/intergen.yaml
    sampling: {inpaint: false}
    published: {accuracy: [0.661, 0.005], fid: [14.772, 0.448], diversity: [3.962, 0.058]}
  - name: MoReact
    config: ../train/chi3d/moreact.yaml
    published: {accuracy: [0.687, 0.014], fid: [10.801, 0.313], diversity: [3.582, 0.063]}
