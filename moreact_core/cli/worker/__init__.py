"""The process that does all of the Blender add-on's motion mathematics, on stdin and stdout."""
