"""Choosing a trend and its seasons, for rows in time order."""
