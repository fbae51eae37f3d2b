"""Which model to trust: held-out scores, the choice among candidates, and the verdict."""
