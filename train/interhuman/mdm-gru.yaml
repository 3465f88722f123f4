extends: mdm
recipe: {backbone: gru}
