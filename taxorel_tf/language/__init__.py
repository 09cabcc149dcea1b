"""All that depends on the language of a text."""
