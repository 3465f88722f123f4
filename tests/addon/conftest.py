collect_ignore = ["in_blender"]  # test_in_blender.py runs these inside each Blender
