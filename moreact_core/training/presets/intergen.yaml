# InterGen, with its own training settings: 10 of the 2,000 epochs warm up.
family: intergen
fit: {batch: 32, learning_rate: 1e-4, weight_decay: 2e-5, clip: 0.5, epochs: 2000, warm_up: 0.005, decay: cosine}
