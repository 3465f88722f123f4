# What the small runs change. Guidance is off: it made so briefly trained a trajectory network's paths far too wide.
changes: [recipe.text=minilm, recipe.frames=48, recipe.width=64, recipe.blocks=2, recipe.heads=2, recipe.hidden=128,
          recipe.actor_blocks=1, recipe.dropout=0, recipe.sampling_steps=10, recipe.guidance=1,
          fit.steps=1000, stages.trajectory.steps=4000, fit.optimizer=muon, fit.learning_rate=5e-3, fit.warm_up=0.02,
          fit.decay=linear, fit.ema=0.99, fit.precision=float32, threads=1]
evaluator_changes: [recipe.text=minilm, recipe.frames=48, recipe.width=64, recipe.blocks=2, recipe.heads=2,
                    recipe.hidden=128, recipe.embedding=32, recipe.dropout=0, fit.steps=1500, fit.batch=64,
                    fit.learning_rate=2e-3, fit.ema=0.99, fit.precision=float32, threads=1]
protocol: {repeats: 5, multimodal_captions: 0}
