def shares_of(length, cores, itemsize):
    per_block = 32 // itemsize
    blocks = -(-length // per_block)
    each, extra = divmod(blocks, cores)
    shares, left = [], length
    for core in range(cores):
        shares.append((each + (core < extra)) * per_block)
        left -= shares[-1]
    return shares
