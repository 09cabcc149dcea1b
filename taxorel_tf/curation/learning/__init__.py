"""Learning from a taxonomy's own edges."""
