"""The Descent page and its sections."""
