"""Vectors of any length for compiled code. LLVM spreads each over the registers that the CPU has.

They have ``+ - * / == <``, also with a number on either side. A function is compiled once for each
type of vector that it is given, so an argument ``zero`` does the work of a C++ template parameter.
"""

import operator
import platform
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils

from emofast._kernels.jit.memory import call_llvm, intrinsic

_IS_X86 = platform.machine().lower() in ("x86_64", "amd64")
HAS_AVX512 = _IS_X86 and binding.get_host_cpu_features().get("avx512f", False)
_FLUSH_TO_ZERO = 0x8040  # the bits of MXCSR that zero denormal results and inputs

Vector: TypeAlias = Any


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"emofast.vector({dtype}, {count})")


class _VectorModel(extending.models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, models: Any, vector: VectorType) -> None:
        lane = models.lookup(vector.dtype).get_value_type()
        super().__init__(models, vector, ir.VectorType(lane, vector.count))


extending.register_model(VectorType)(_VectorModel)


def _pick(builder: Any, vector: Any, positions: list[int], second: Any = None) -> Any:
    """The lanes at these positions. Those of `second` are numbered after those of `vector`."""
    mask = ir.Constant(ir.VectorType(cgutils.int32_t, len(positions)), positions)
    return builder.shuffle_vector(vector, second or vector, mask)


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: VectorType) -> Any:
    if given == wanted:
        return value
    number = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(context.get_value_type(wanted)(None), number, cgutils.int32_t(0))
    return _pick(builder, first, [0] * wanted.count)


def _shared_type(*operands: Any) -> VectorType | None:
    vectors = {operand for operand in operands if not isinstance(operand, types.Number)}
    only = vectors.pop() if len(vectors) == 1 else None
    return only if isinstance(only, VectorType) else None


def _define(function: Any, operation: Callable[[Any, Any, Any], Any], tests: bool = False) -> None:
    """Let `function` take two vectors, or a vector and a number."""

    def result_type(left: Any, right: Any) -> VectorType | None:
        vector = _shared_type(left, right)
        return VectorType(types.boolean, vector.count) if vector and tests else vector

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = _shared_type(*signature.args)
        assert vector
        pairs = zip(values, signature.args, strict=True)
        return operation(builder, *(_as_vector(context, builder, *pair, vector) for pair in pairs))

    extending.type_callable(function)(lambda _: result_type)
    for pair in (VectorType, VectorType), (VectorType, types.Number), (types.Number, VectorType):
        extending.lower_builtin(function, *pair)(emit)


def _is_whole(vector: Any) -> bool:
    return isinstance(vector.type.element, ir.IntType)


def _arithmetic(name: str) -> Callable[[Any, Any, Any], Any]:
    def operation(builder: Any, a: Any, b: Any) -> Any:
        if _is_whole(a):
            return getattr(builder, name)(a, b)
        return getattr(builder, f"f{name}")(a, b, flags=["contract"])

    return operation


def _comparison(sign: str) -> Callable[[Any, Any, Any], Any]:
    def operation(builder: Any, a: Any, b: Any) -> Any:
        return (builder.icmp_signed if _is_whole(a) else builder.fcmp_ordered)(sign, a, b)

    return operation


for _name, _instruction in {"add": "add", "sub": "sub", "mul": "mul", "truediv": "div"}.items():
    _define(getattr(operator, _name), _arithmetic(_instruction))
    _define(getattr(operator, f"i{_name}"), _arithmetic(_instruction))
_define(operator.eq, _comparison("=="), tests=True)
_define(operator.lt, _comparison("<"), tests=True)


@intrinsic
def zeros(_: Any, place: Any, n_bytes: Any) -> Any:
    """A vector of the numbers that `place` points to. Its size must be a constant."""
    if not isinstance(n_bytes, types.IntegerLiteral):
        return None
    vector = VectorType(place.dtype, 8 * n_bytes.literal_value // place.dtype.bitwidth)
    return vector(place, n_bytes), lambda context, *_: context.get_value_type(vector)(None)


@intrinsic
def lanes(_: Any, vector: Any) -> Any:
    return types.intp(vector), lambda *_: cgutils.intp_t(vector.count)


@intrinsic
def load(_: Any, place: Any, like: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.load(builder.bitcast(values[0], values[1].type.as_pointer()), align=1)

    return (like(place, like), emit) if place.dtype == like.dtype else None


@intrinsic
def store(_: Any, place: Any, vector: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> None:
        builder.store(values[1], builder.bitcast(values[0], values[1].type.as_pointer()), align=1)

    return (types.void(place, vector), emit) if place.dtype == vector.dtype else None


@intrinsic
def where(_: Any, test: Any, chosen: Any, otherwise: Any) -> Any:
    """As NumPy's. One of the two choices may be a number."""
    vector = _shared_type(chosen, otherwise)
    assert vector

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        pairs = zip(values[1:], (chosen, otherwise), strict=True)
        return builder.select(values[0], *(_as_vector(context, builder, *p, vector) for p in pairs))

    return vector(test, chosen, otherwise), emit


@intrinsic
def sum_lanes(_: Any, vector: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        (total,) = values
        while half := total.type.count // 2:
            low, high = list(range(half)), list(range(half, 2 * half))
            total = builder.fadd(_pick(builder, total, low), _pick(builder, total, high))
        return builder.extract_element(total, cgutils.int32_t(0))

    return vector.dtype(vector), emit


@intrinsic
def transpose_square(_: Any, source: Any, source_stride: Any, target: Any, stride: Any) -> Any:
    """Transpose four rows of four numbers, by two perfect shuffles."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        to_row = context.get_value_type(VectorType(source.dtype, 4)).as_pointer()

        def places(first: Any, step: Any) -> list[Any]:
            starts = (builder.gep(first, [builder.mul(step, step.type(i))]) for i in range(4))
            return [builder.bitcast(start, to_row) for start in starts]

        rows = [builder.load(place, align=1) for place in places(*values[:2])]
        halves = [0, 4, 1, 5], [2, 6, 3, 7]
        for _ in range(2):
            rows = [_pick(builder, rows[i], half, rows[i + 2]) for i in range(2) for half in halves]
        for row, place in zip(rows, places(*values[2:]), strict=True):
            builder.store(row, place, align=1)

    return types.void(source, types.intp, source, types.intp), emit


def _control_register(builder: Any, instruction: str, value: Any) -> Any:
    """Pass a value through x86's ldmxcsr or stmxcsr. Other CPUs are not slowed by denormals."""
    place = cgutils.alloca_once_value(builder, value)
    if _IS_X86:
        call_llvm(builder, f"llvm.x86.sse.{instruction}", builder.bitcast(place, cgutils.voidptr_t))
    return builder.load(place)


@intrinsic
def flush_denormals(_: Any) -> Any:
    """Treat denormals as zero on this thread. Returns the setting for `restore_denormals`."""

    def emit(_: Any, builder: Any, *__: Any) -> Any:
        saved = _control_register(builder, "stmxcsr", cgutils.int32_t(0))
        _control_register(builder, "ldmxcsr", builder.or_(saved, saved.type(_FLUSH_TO_ZERO)))
        return saved

    return types.int32(), emit


@intrinsic
def restore_denormals(_: Any, saved: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, values: Any) -> None:
        _control_register(builder, "ldmxcsr", values[0])

    return types.void(types.int32), emit
