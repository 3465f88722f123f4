extends: intergen
