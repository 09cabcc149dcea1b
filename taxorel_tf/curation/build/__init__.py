"""Making a taxonomy of a flat list of terms."""
