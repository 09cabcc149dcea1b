"""Asking the user's own large language model about findings and placements."""
