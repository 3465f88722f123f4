"""Two-person scenes made from one-person captures.

Places and directions on the floor are complex numbers z + ix here, so that a direction's angle is its yaw and
multiplying by 1j turns it to the left.
"""
