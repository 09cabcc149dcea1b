"""A curator's jobs: audit, place, rank, map and build."""
