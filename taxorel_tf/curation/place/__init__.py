"""Finding parents for new terms."""
