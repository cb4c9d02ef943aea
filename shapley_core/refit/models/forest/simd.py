"""Short vectors for the kernel, since LLVM vectorises none of its short loops by itself.

Operators work lane by lane, and a number stands for itself in every lane. The vectors are LLVM's
own, so they compile for any processor. An index counts through a flat array, and is not checked.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import extending, types

intrinsic: Any = extending.intrinsic  # Numba's type stubs leave these out
numba_api: Any = extending

INT = ir.IntType(32)
UNZIPPED = 0, 2, 1, 3  # the order in which AVX2 unzips four pairs fastest


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@numba_api.register_model(Vector)
def _model(manager: Any, kind: Vector) -> Any:
    lane = manager.lookup(kind.dtype).get_value_type()
    return numba_api.models.PrimitiveModel(manager, kind, ir.VectorType(lane, kind.lanes))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.bitcast(builder.gep(data, [index]), kind.as_pointer())


def _as_vector(context: Any, builder: Any, value: Any, given: Any, wanted: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    number = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(context.get_value_type(wanted)(None), number, INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(INT, wanted.lanes)(None))


def _define(function: Any, instruction: str = "", comparison: str = "") -> None:
    """An operator whose left side is a vector, by its instruction or its comparison."""

    @numba_api.type_callable(function)
    def result_type(_: Any) -> Any:
        def of(left: Any, right: Any) -> Vector | None:
            if not isinstance(left, Vector):
                return None
            return Vector(types.boolean, left.lanes) if comparison else left

        return of

    @numba_api.lower_builtin(function, Vector, types.Any)
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, other = signature.args
        sides = arguments[0], _as_vector(context, builder, arguments[1], other, kind)
        if kind.dtype == types.float64:
            if comparison:
                return builder.fcmp_ordered(comparison, *sides)
            return getattr(builder, f"f{instruction}")(*sides)
        if comparison:
            compare = builder.icmp_signed if kind.dtype.signed else builder.icmp_unsigned
            return compare(comparison, *sides)
        return getattr(builder, instruction)(*sides)


_define(operator.add, "add")
_define(operator.sub, "sub")
_define(operator.mul, "mul")
_define(operator.truediv, "div")
_define(operator.and_, "and_")
_define(operator.gt, comparison=">")
_define(operator.lt, comparison="<")


@intrinsic(prefer_literal=True)
def load(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = context.get_value_type(signature.return_type)
        return builder.load(_address(context, builder, signature, arguments, kind), align=1)

    return Vector(array.dtype, lanes.literal_value)(array, index, lanes), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, arguments[2].type)
        builder.store(arguments[2], address, align=1)

    return types.void(array, index, vector), emit


@intrinsic
def add_at(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, arguments[2].type)
        add = builder.fadd if vector.dtype == types.float64 else builder.add
        builder.store(add(builder.load(address, align=1), arguments[2]), address, align=1)

    return types.void(array, index, vector), emit


@intrinsic
def lane(_: Any, vector: Any, number: Any) -> Any:
    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        return builder.extract_element(*arguments)

    return vector.dtype(vector, number), emit


@intrinsic
def unzip(_: Any, pairs: Any) -> Any:
    """The first and the second numbers of four pairs, in the order UNZIPPED."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        orders = [ir.VectorType(INT, 4)([2 * k + n for k in UNZIPPED]) for n in (0, 1)]
        halves = [builder.shuffle_vector(arguments[0], arguments[0], order) for order in orders]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(Vector(pairs.dtype, 4), 2)(pairs), emit


@intrinsic
def take(_: Any, source: Any, indices: Any) -> Any:
    """Gather source[indices], from an array or a vector."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        taken = context.get_value_type(signature.return_type)(None)
        if source == Vector(types.uint32, 8) and "+avx2" in context.codegen().magic_tuple()[2]:
            kind = ir.FunctionType(taken.type, [taken.type] * 2)  # LLVM does not find this one
            permute = builder.module.declare_intrinsic("llvm.x86.avx2.permd", fnty=kind)
            return builder.call(permute, arguments)
        for number in map(INT, range(indices.lanes)):
            index = builder.extract_element(arguments[1], number)
            if isinstance(source, Vector):
                found = builder.extract_element(arguments[0], index)
            else:
                data = context.make_array(source)(context, builder, arguments[0]).data
                found = builder.load(builder.gep(data, [builder.zext(index, ir.IntType(64))]))
            taken = builder.insert_element(taken, found, number)
        return taken

    return Vector(source.dtype, indices.lanes)(source, indices), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start fetching array[index] from memory, for a loop that will soon need it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments, ir.IntType(8))
        to_read, keep_close, is_data = map(INT, (0, 3, 1))
        given = [address, to_read, keep_close, is_data]
        kind = ir.FunctionType(ir.VoidType(), [value.type for value in given])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind), given)

    return types.void(array, index), emit


@intrinsic
def count_bits(_: Any, number: Any) -> Any:
    return number(number), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


@intrinsic
def lowest_bit(_: Any, number: Any) -> Any:
    zero_is_undefined = ir.IntType(1)(1)
    return number(number), lambda _, builder, __, given: builder.cttz(given[0], zero_is_undefined)


@intrinsic
def keep_rolled(_: Any) -> Any:
    """Keep LLVM from unrolling the calling function's loops, which are too short to gain by it.

    That makes them faster, and much faster to compile.
    """

    def emit(_: Any, builder: Any, *__: Any) -> None:
        builder.function.attributes.add("optsize")

    return types.void(), emit


@intrinsic
def where(_: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        other = _as_vector(context, builder, arguments[2], if_false, if_true)
        return builder.select(arguments[0], arguments[1], other)

    return if_true(condition, if_true, if_false), emit


@intrinsic
def largest(_: Any, floats: Any) -> Any:
    """The largest lane, where none is NaN."""

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.DoubleType(), [arguments[0].type])
        name = f"llvm.vector.reduce.fmax.v{floats.lanes}f64"
        reduce = builder.module.declare_intrinsic(name, fnty=kind)
        return builder.call(reduce, arguments, fastmath=("nnan", "nsz"))

    return types.float64(floats), emit


@intrinsic
def nonzero_lanes(_: Any, integers: Any) -> Any:
    """Which lanes are not zero, as the bits of one integer."""

    def emit(_: Any, builder: Any, __: Any, arguments: Any) -> Any:
        is_set = builder.icmp_unsigned("!=", arguments[0], arguments[0].type(None))
        return builder.zext(builder.bitcast(is_set, ir.IntType(integers.lanes)), ir.IntType(64))

    return types.int64(integers), emit


@intrinsic
def to_floats(_: Any, integers: Any) -> Any:
    """Rounds as float() does. AVX2 cannot convert 64 bits, so each half becomes a mantissa."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole, floats = arguments[0], context.get_value_type(signature.return_type)
        low = builder.or_(builder.and_(whole, whole.type(2**32 - 1)), whole.type(0x433 << 52))
        high = builder.xor(builder.lshr(whole, whole.type(32)), whole.type(0x453 << 52 | 2**31))
        high = builder.fsub(builder.bitcast(high, floats), floats(2.0**84 + 2.0**63 + 2.0**52))
        return builder.fadd(high, builder.bitcast(low, floats))

    return Vector(types.float64, integers.lanes)(integers), emit
