"""One script per page. Pages arrange; charts draw; `core` computes."""
