"""The features by which a parent is weighed for a child."""
