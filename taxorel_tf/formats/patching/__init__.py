"""Edits to a file's text that leave the rest of it as it was. Nothing here knows of taxonomies."""
