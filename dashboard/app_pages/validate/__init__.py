"""The Validate page and its sections."""
