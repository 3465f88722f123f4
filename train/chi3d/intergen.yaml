extends: intergen
recipe: {text: label, frames: 150, width: 512, hidden: 1024}
fit: {batch: 16, epochs: 1000}
