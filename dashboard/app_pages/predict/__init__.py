"""The Predict page and its sections."""
