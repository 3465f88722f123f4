"""Motion files and previews, read and written."""
