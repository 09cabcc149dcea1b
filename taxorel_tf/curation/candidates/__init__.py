"""Shortlisting the parents that are worth weighing."""
