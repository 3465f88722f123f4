extends: interclip
