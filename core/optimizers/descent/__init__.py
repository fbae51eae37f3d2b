"""Gradient descent: one loop, and the small parts that it is given."""
