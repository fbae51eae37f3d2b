"""A visitor's work as a link or a file. Nothing is stored on the server."""
