import bisect

def largest_tile(inputs, itemsize, ub_bytes):
    tiles = range(0, ub_bytes + 1, 32 // itemsize)
    def cost(n):
        return sum([n * itemsize] * 2 * inputs + [n * itemsize] * 2 + [4 * n])
    return tiles[bisect.bisect_right(tiles, ub_bytes, key=cost) - 1]
