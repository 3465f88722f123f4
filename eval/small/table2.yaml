# Table 2 in a quarter of an hour on one CPU core, on the folder of `moreact prepare cmu`.
extends: [../table2.yaml, sizes.yaml]
title: Table 2 at small size, on CMU
