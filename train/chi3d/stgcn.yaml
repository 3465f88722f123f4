extends: stgcn
