def descend(curvature, minimum, w0, eta, steps):
    """Descend curvature/2 * (w - minimum)**2 from w0. Return the path: steps + 1 numbers."""
    raise NotImplementedError("replace this line with your code")
