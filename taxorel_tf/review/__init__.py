"""From proposals to changes: findings, the review page and the decisions file."""
