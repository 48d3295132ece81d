from sklearn.linear_model import SGDRegressor
from sklearn.preprocessing import StandardScaler


def fit_sgd(A, y):
    """Fit SGDRegressor behind a scaler. Return (w, b) in the original units."""
    raise NotImplementedError("replace this line with your code")
