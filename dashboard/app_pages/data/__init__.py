"""The Data page and its sections."""
