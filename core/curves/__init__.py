"""The first step of the textbook: choose a curve."""
