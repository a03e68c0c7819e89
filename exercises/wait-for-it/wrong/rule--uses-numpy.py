import numpy as np
def tanh_twice(x): return np.tanh(np.tanh(x))
