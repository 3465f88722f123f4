extends: [../guidance.yaml, sizes.yaml]
title: What guidance drops, at small size, on CMU
