title: Figure C.1
evaluator: ../train/interhuman/interclip.yaml
