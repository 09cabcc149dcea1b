"""Mapping one taxonomy onto another."""
