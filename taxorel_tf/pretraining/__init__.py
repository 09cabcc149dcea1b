"""Teaching `transformer` from whole taxonomies: how the shipped models are made."""
