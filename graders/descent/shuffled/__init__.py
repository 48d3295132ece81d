"""Descent on shuffled batches, where any honest order of the examples is right."""
