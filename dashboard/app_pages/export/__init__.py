"""The Export page and its sections."""
