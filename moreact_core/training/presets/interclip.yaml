# InterCLIP at the released size. Its training script was not released, so this schedule is our own.
family: interclip
fit: {batch: 96, learning_rate: 1e-4, weight_decay: 0.01, epochs: 100, warm_up: 0.05, decay: cosine}
