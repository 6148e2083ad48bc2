"""What the emulator borrows from NumPy. NumPy has more of each, which CuPy may lack."""

TYPES = {"bool_", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "float32", "float64"}
UFUNCS = {
    *("add", "subtract", "multiply", "divide", "floor_divide", "negative", "abs", "sqrt", "exp", "log"),
    *("maximum", "minimum", "rint", "floor", "isfinite", "isnan"),
}
PROPERTIES = {"shape", "dtype", "ndim", "size", "nbytes", "itemsize", "strides", "flags"}

# Each with the keywords that it may be given
_REDUCTIONS = dict.fromkeys(("max", "min", "argmax", "argmin", "any", "all"), ("axis", "keepdims"))
_REDUCTIONS |= dict.fromkeys(("sum", "mean", "std"), ("axis", "dtype", "keepdims"))
METHODS = {
    **_REDUCTIONS,
    **dict.fromkeys(("reshape", "ravel", "transpose", "swapaxes", "view", "copy", "fill", "clip"), ()),
    "astype": ("order", "copy"),
}
FUNCTIONS = {
    **_REDUCTIONS,
    **dict.fromkeys(("broadcast_to", "moveaxis", "copyto", "clip", "where"), ()),
    **dict.fromkeys(("concatenate", "stack", "take"), ("axis",)),
    "ascontiguousarray": ("dtype",),
}


def check_keywords(name, given):
    allowed = FUNCTIONS.get(name, METHODS.get(name, ("out",)))  # the rest are ufuncs and operators
    if unknown := set(given) - set(allowed):
        raise TypeError(f"The emulator's {name} lacks the keywords {unknown}.")
