"""The names that an operator's own name leads to. Only identifiers ever reach a path or generated code."""

import re

IDENTIFIER = r"^[A-Za-z_][A-Za-z0-9_]{0,99}$"
VENDOR = r"^[A-Za-z0-9_][A-Za-z0-9_-]{0,99}$"

CPP_KEYWORDS = frozenset(
    """alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t class
    compl const const_cast constexpr continue decltype default delete do double dynamic_cast else enum
    explicit export extern false float for friend goto if inline int long mutable namespace new noexcept not
    not_eq nullptr operator or or_eq private protected public register reinterpret_cast restrict return short
    signed sizeof static static_assert static_cast struct switch template this thread_local throw true try
    typedef typeid typename union unsigned using virtual void volatile wchar_t while xor xor_eq""".split()  # noqa: SIM905
)


def is_identifier(name: str) -> bool:
    return bool(re.fullmatch(IDENTIFIER, name))


def snake_case(name: str) -> str:
    """The name of an operator's files and kernel: `AddCustom` gives `add_custom`, `NLLLoss` `nll_loss`."""
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def lower_camel_case(name: str) -> str:
    return re.sub(r"(?<=.)_+(.)", lambda match: match[1].upper(), name)
