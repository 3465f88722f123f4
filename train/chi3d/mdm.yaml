extends: mdm
recipe: {text: label, frames: 150, width: 512}
fit: {batch: 16, epochs: 1000}
