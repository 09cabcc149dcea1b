"""Rules and small networks over named features, and how they are fitted."""
