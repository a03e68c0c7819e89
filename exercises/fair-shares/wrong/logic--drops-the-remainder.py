def shares_of(length, cores, itemsize):
    per_block = 32 // itemsize
    return [length // cores] * cores
