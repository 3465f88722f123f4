# The variant for CHI3D: a learned embedding of the action in place of text.
extends: paper
recipe: {text: label, frames: 150, width: 512, hidden: 1024}
fit: {batch: 16, epochs: 1000}
