extends: paper-actions
