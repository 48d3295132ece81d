def fit_sgd(A, y):
    # Imported here, since the site loads this file but never calls it. At the top of yours is fine.
    from sklearn.linear_model import SGDRegressor
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler().fit(A)
    # No penalty, so that the minimum is that of least squares; no early stop, so that the run gets there.
    model = SGDRegressor(penalty=None, max_iter=2000, tol=None, random_state=0)
    model.fit(scaler.transform(A), y)
    w = model.coef_ / scaler.scale_
    b = model.intercept_[0] - w @ scaler.mean_
    return w, b
