"""Graders for gradient descent.

The reference is in problem.py and cases.py. A mistake replaces one of its parts: gradients.py, updates.py, records.py,
stopping.py, scaling.py. diagnosis.py reads a student's path in stages to find which. shuffled/ is for batches.
"""
