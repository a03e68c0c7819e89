"""Reads Ascend C with clang: its kernels, what the device's compiler would refuse, and the rewrite.

Other packages use only `facts`, `keywords` and `process`. The rest runs in the process that loads libclang.
"""
