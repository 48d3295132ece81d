def descend(curvature, minimum, w0, eta, steps):
    path = [w0]
    for _ in range(steps):
        slope = curvature * (path[-1] - minimum)
        path.append(path[-1] - eta * slope)
    return path
