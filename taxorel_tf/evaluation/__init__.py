"""Measuring a model on labelled pairs, and explaining its errors."""
