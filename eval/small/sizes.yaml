# What the small runs change, for a folder of `moreact prepare cmu`. The width stays above the 263 features.
changes: [recipe.text=minilm, recipe.frames=48, recipe.width=320, recipe.blocks=4, recipe.heads=5, recipe.hidden=640,
          recipe.actor_blocks=1, recipe.dropout=0, fit.steps=8000, fit.batch=128, fit.optimizer=muon,
          fit.learning_rate=1.5e-3, fit.warm_up=0.02, fit.decay=linear, fit.validate_every=1000, fit.preview=false]
evaluator_changes: [recipe.text=minilm, recipe.frames=48, recipe.width=128, recipe.blocks=2, recipe.heads=2,
                    recipe.hidden=256, recipe.embedding=32, fit.steps=3000, fit.batch=128, fit.learning_rate=1e-3,
                    fit.ema=0.99, fit.precision=float32, fit.cuda_graph=true]
protocol: {repeats: 5, diversity_pairs: 90, multimodal_captions: 0}
