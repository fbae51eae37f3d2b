"""A table as a fit sees it: encoded rows, their weights and groups, and which are held out when."""
