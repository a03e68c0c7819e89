"""Data types and formats as operator projects spell them."""

from ascendlab.spec import dtypes


def ge_name(dtype: str) -> str:
    """The name in ge::DataType, whose codes are those of aclDataType."""
    return dtypes.BY_NAME[dtype].acl_name.replace("ACL_", "DT_")


FORMATS = {
    "NCHW": 0,
    "NHWC": 1,
    "ND": 2,
    "NC1HWC0": 3,
    "FRACTAL_Z": 4,
    "NC1HWC0_C04": 12,
    "FRACTAL_Z_C04": 13,
    "CHWN": 14,
    "HWCN": 16,
    "C1HWNCoC0": 25,
    "NDHWC": 27,
    "FRACTAL_ZZ": 28,
    "FRACTAL_NZ": 29,
    "NCDHW": 30,
    "DHWCN": 31,
    "NDC1HWC0": 32,
    "FRACTAL_Z_3D": 33,
    "CN": 34,
    "NC": 35,
    "DHWNC": 36,
    "NCL": 47,
}
FORMAT_NAMES = {code: name for name, code in FORMATS.items()}
