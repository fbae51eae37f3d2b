"""The third step of the textbook: descend."""
