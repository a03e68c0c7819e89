from ascendlab import acl

def linear(x, w, bias):
    ...
