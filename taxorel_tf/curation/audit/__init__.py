"""Finding what is probably wrong in a taxonomy."""
