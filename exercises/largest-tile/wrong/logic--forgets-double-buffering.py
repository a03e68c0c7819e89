def largest_tile(inputs, itemsize, ub_bytes):
    per_element = (inputs + 1) * itemsize + 4
    per_block = 32 // itemsize
    return ub_bytes // per_element // per_block * per_block
