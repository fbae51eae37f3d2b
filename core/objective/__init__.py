"""The second step of the textbook: choose a cost."""
