extends: [../table2.yaml, sizes.yaml]
title: Table 2 at small size, on CMU
baselines: [nearest, default]
