import numpy as np

numbers = np.array([2, 3, 4, 5, 100])
print("mean:", numbers.mean())
print("median:", np.median(numbers))
