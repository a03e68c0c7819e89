def shares_of(length, cores, itemsize):
    per_block = 32 // itemsize
    blocks = (length + per_block - 1) // per_block
    edges = [min(length, blocks * core // cores * per_block) for core in range(cores + 1)]
    return [b - a for a, b in zip(edges, edges[1:])]
