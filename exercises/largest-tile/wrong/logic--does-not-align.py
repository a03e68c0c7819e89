def largest_tile(inputs, itemsize, ub_bytes):
    per_element = 2 * (inputs + 1) * itemsize + 4
    per_block = 32 // itemsize
    return ub_bytes // per_element
