#!/bin/bash
# Makes the data, builds the caller, runs it and checks the result. Options, such as -DCUST_PKG_PATH=DIR,
# go to cmake.
set -e
cd "$(dirname "$0")"

export DDK_PATH="${DDK_PATH:-${ASCEND_HOME_PATH:?source set_env.sh first, or: eval \"\$(ascendlab env)\"}}"
export NPU_HOST_LIB="${NPU_HOST_LIB:-$DDK_PATH/$(uname -m)-linux/lib64}"

rm -f output/output_z.bin  # An earlier result must not pass for this run's.
python3 scripts/gen_data.py
cmake -S src -B build "$@"
cmake --build build
(cd output && ./execute_add_op)
python3 scripts/verify_result.py output/output_z.bin output/golden.bin
