extends: [../figureC1.yaml, sizes.yaml]
title: Figure C.1 at small size, on CMU
