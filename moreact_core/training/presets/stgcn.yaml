# ST-GCN, on ReGenNet's schedule. The weights are not averaged, since batch norm's statistics belong to the latest.
family: stgcn
fit: {batch: 64, learning_rate: 1e-4, weight_decay: 0.01, epochs: 100, ema: 0, precision: float32}
