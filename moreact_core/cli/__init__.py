"""The `moreact` command and the Blender worker."""
