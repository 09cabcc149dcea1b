"""The record that readers make, and that pretraining, curation and `apply` use."""
