"""A section of invented students, whose work goes through the real grader."""
