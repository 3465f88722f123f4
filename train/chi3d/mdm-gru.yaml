extends: mdm.yaml
recipe: {backbone: gru}
