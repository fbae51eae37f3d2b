"""What one visitor has loaded, and how their clicks change it."""
