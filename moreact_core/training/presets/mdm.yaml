# MDM as adapted in appendix D.
family: mdm
fit: {batch: 32, learning_rate: 1e-4, epochs: 2000}
