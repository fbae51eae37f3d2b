"""The Fit page and its sections."""
