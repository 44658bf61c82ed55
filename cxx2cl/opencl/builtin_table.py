"""The built-in functions, as rows that `builtins.py` expands on first use.

A row is `names : result(parameters) : elements : lanes : spaces : needs`; empty columns at the end
are left out, and an indented line continues the one before it. `a{b,c}` stands for `ab` and `ac`.
A row gives a signature for each element type and each number of lanes, where

    T  is that type               S  is its element           N, M  are int and uint with its lanes
    I, U  are the signed and unsigned integers of its shape   W  has elements twice as wide
    R  is a comparison's result: int for a scalar, else I     F  is float with its lanes

`spaces` lists the allowed combinations, with a letter for each pointer parameter. `{space}` in
`needs` is the space of the first pointer. Rows whose names depend on a type are generated below.
"""

from __future__ import annotations

from typing import Final

from cxx2cl.opencl.typenames import ELEMENT_SIZES, LANES, VECTOR_TYPES

GROUPS: Final = {
    "signed": "char short int long",
    "integers": "char uchar short ushort int uint long ulong",
    "floats": "float double half",
    "numbers": "char uchar short ushort int uint long ulong float double half",
    "words": "int uint long ulong float double half",
    "any": "1 2 3 4 8 16",
    "vectors": "2 3 4 8 16",
    "short_ones": "1 2 3 4",
}

# These have no side effects and read no memory.
PURE: Final = """
get_work_dim : uint()
get_{global_size,global_id,local_size,local_id,num_groups,group_id,global_offset} : size_t(uint)
get_enqueued_local_size : size_t(uint) : : : : CL2.0
get_{global,local}_linear_id : size_t() : : : : CL2.0
get_{sub_group_size,max_sub_group_size,num_sub_groups,enqueued_num_sub_groups}
  get_sub_group_{id,local_id} : uint() : : : : cl_khr_subgroups
get_sub_group_{eq,ge,gt,le,lt}_mask : uint4() : : : : cl_khr_subgroup_ballot

{,a}{cos,sin,tan}{,h,pi} cbrt ceil erf erfc exp{,2,10,m1} fabs floor {l,t}gamma log{,2,10,1p,b}
  rint round rsqrt sqrt trunc degrees radians sign : T(T) : floats : any
atan2{,pi} copysign fdim fmax fmin fmod hypot {max,min}mag nextafter pow powr remainder step
  : T(T, T) : floats : any
fma mad mix smoothstep : T(T, T, T) : floats : any
fmax fmin : T(T, S) : floats : vectors
mix : T(T, T, S) : floats : vectors
step : T(S, T) : floats : vectors
smoothstep : T(S, S, T) : floats : vectors
ilogb : N(T) : floats : any
ldexp pown rootn : T(T, N) : floats : any
ldexp : T(T, int) : floats : vectors
nan : T(U) : floats : any
{half,native}_{cos,exp,exp2,exp10,log,log2,log10,recip,rsqrt,sin,sqrt,tan} : T(T) : float : any
{half,native}_{divide,powr} : T(T, T) : float : any

max min : T(T, T) : numbers : any
max min : T(T, S) : numbers : vectors
clamp bitselect : T(T, T, T) : numbers : any
clamp : T(T, S, S) : numbers : vectors
abs : U(T) : integers : any
abs_diff : U(T, T) : integers : any
add_sat sub_sat hadd rhadd mul_hi rotate : T(T, T) : integers : any
mad_hi mad_sat : T(T, T, T) : integers : any
clz popcount : T(T) : integers : any
ctz : T(T) : integers : any : : CL2.0
upsample : W(T, U) : char uchar short ushort int uint : any
mul24 : T(T, T) : int uint : any
mad24 : T(T, T, T) : int uint : any
bitfield_insert : T(T, T, uint, uint) : integers : any : : cl_khr_extended_bit_ops
bitfield_extract_signed : I(T, uint, uint) : integers : any : : cl_khr_extended_bit_ops
bitfield_extract_unsigned : U(T, uint, uint) : integers : any : : cl_khr_extended_bit_ops
bit_reverse : T(T) : integers : any : : cl_khr_extended_bit_ops

cross : T(T, T) : floats : 3 4
dot distance : S(T, T) : floats : short_ones
length : S(T) : floats : short_ones
normalize : T(T) : floats : short_ones
dot : uint(uchar4, uchar4) : : : : cl_khr_integer_dot_product
dot : int(char4, T) : char uchar : 4 : : cl_khr_integer_dot_product
dot : int(uchar4, char4) : : : : cl_khr_integer_dot_product
dot_acc_sat : uint(uchar4, uchar4, uint) : : : : cl_khr_integer_dot_product
dot_acc_sat : int(char4, T, int) : char uchar : 4 : : cl_khr_integer_dot_product
dot_acc_sat : int(uchar4, char4, int) : : : : cl_khr_integer_dot_product
dot_4x8packed_uu_uint : uint(uint, uint) : : : : cl_khr_integer_dot_product
dot_4x8packed_{ss,us,su}_int : int(uint, uint) : : : : cl_khr_integer_dot_product
dot_acc_sat_4x8packed_uu_uint : uint(uint, uint, uint) : : : : cl_khr_integer_dot_product
dot_acc_sat_4x8packed_{ss,us,su}_int : int(uint, uint, int) : : : : cl_khr_integer_dot_product
fast_distance : S(T, T) : float : short_ones
fast_length : S(T) : float : short_ones
fast_normalize : T(T) : float : short_ones

is{equal,notequal,greater,greaterequal,less,lessequal,lessgreater,ordered,unordered}
  : R(T, T) : floats : any
is{finite,inf,nan,normal} signbit : R(T) : floats : any
any all : int(T) : signed : any
select : T(T, T, I) : numbers : any
select : T(T, T, U) : numbers : any

amd_{bitalign,bytealign,lerp,sad,sadhi} : T(T, T, T) : uint : any : : cl_amd_media_ops
amd_pack : uint(float4) : : : : cl_amd_media_ops
amd_sad4 : uint(uint4, uint4, uint) : : : : cl_amd_media_ops
amd_unpack{0,1,2,3} : F(T) : uint : any : : cl_amd_media_ops
amd_bfe : T(T, M, M) : int uint : any : : cl_amd_media_ops2
amd_bfm : T(T, T) : uint : any : : cl_amd_media_ops2
amd_{max3,median3,min3} : T(T, T, T) : int uint float : any : : cl_amd_media_ops2
amd_{msad,sadd,sadw} : T(T, T, T) : uint : any : : cl_amd_media_ops2
amd_{qsad,mqsad} : T(T, M, T) : ulong : any : : cl_amd_media_ops2
"""

IMPURE: Final = """
fract modf sincos : T(T, T*) : floats : any : g l p
frexp lgamma_r : T(T, N*) : floats : any : g l p
remquo : T(T, T, N*) : floats : any : g l p
printf : int(const char*, ...) : : : c

barrier {,read_,write_}mem_fence : void(uint)
work_group_barrier : void(uint) : : : : CL2.0
work_group_barrier : void(uint, int) : : : : CL2.0
async_work_group_copy : event_t(T*, const T*, size_t, event_t) : numbers : any : lg gl
async_work_group_strided_copy : event_t(T*, const T*, size_t, size_t, event_t)
  : numbers : any : lg gl
wait_group_events : void(int, event_t*) : : : p
prefetch : void(const T*, size_t) : numbers : any : g

atomic_{add,sub,xchg,min,max,and,or,xor} : T(volatile T*, T) : int uint : 1 : g l
atomic_xchg : T(volatile T*, T) : float : 1 : g l
atomic_{inc,dec} : T(volatile T*) : int uint : 1 : g l
atomic_cmpxchg : T(volatile T*, T, T) : int uint : 1 : g l
atom_{add,sub,xchg} : T(volatile T*, T) : int uint : 1 : g l : cl_khr_{space}_int32_base_atomics
atom_{inc,dec} : T(volatile T*) : int uint : 1 : g l : cl_khr_{space}_int32_base_atomics
atom_cmpxchg : T(volatile T*, T, T) : int uint : 1 : g l : cl_khr_{space}_int32_base_atomics
atom_{min,max,and,or,xor} : T(volatile T*, T) : int uint : 1 : g l
  : cl_khr_{space}_int32_extended_atomics
atom_{add,sub,xchg} : T(volatile T*, T) : long ulong : 1 : g l : cl_khr_int64_base_atomics
atom_{inc,dec} : T(volatile T*) : long ulong : 1 : g l : cl_khr_int64_base_atomics
atom_cmpxchg : T(volatile T*, T, T) : long ulong : 1 : g l : cl_khr_int64_base_atomics
atom_{min,max,and,or,xor} : T(volatile T*, T) : long ulong : 1 : g l
  : cl_khr_int64_extended_atomics
atomic_work_item_fence : void(uint, int, int) : : : : CL2.0

work_group_{all,any} : int(int) : : : : CL2.0
work_group_broadcast : T(T, size_t) : words : 1 : : CL2.0
work_group_broadcast : T(T, size_t, size_t) : words : 1 : : CL2.0
work_group_broadcast : T(T, size_t, size_t, size_t) : words : 1 : : CL2.0
work_group_{reduce,scan_exclusive,scan_inclusive}_{add,min,max} : T(T) : words : 1 : : CL2.0

sub_group_barrier : void(uint) : : : : cl_khr_subgroups
sub_group_barrier : void(uint, int) : : : : cl_khr_subgroups
sub_group_{all,any} : int(int) : : : : cl_khr_subgroups
sub_group_broadcast : T(T, uint) : words : 1 : : cl_khr_subgroups
sub_group_broadcast : T(T, uint) : numbers : vectors : : cl_khr_subgroup_extended_types
sub_group_{reduce,scan_exclusive,scan_inclusive}_{add,min,max} : T(T) : words : 1 :
  : cl_khr_subgroups
sub_group_elect : int() : : : : cl_khr_subgroup_non_uniform_vote
sub_group_non_uniform_{all,any} : int(int) : : : : cl_khr_subgroup_non_uniform_vote
sub_group_non_uniform_all_equal : int(T) : numbers : 1 : : cl_khr_subgroup_non_uniform_vote
sub_group_non_uniform_broadcast : T(T, uint) : numbers : any : : cl_khr_subgroup_ballot
sub_group_broadcast_first : T(T) : numbers : 1 : : cl_khr_subgroup_ballot
sub_group_ballot : uint4(int) : : : : cl_khr_subgroup_ballot
sub_group_inverse_ballot : int(uint4) : : : : cl_khr_subgroup_ballot
sub_group_ballot_bit_extract : int(uint4, uint) : : : : cl_khr_subgroup_ballot
sub_group_ballot_{bit_count,inclusive_scan,exclusive_scan,find_lsb,find_msb} : uint(uint4) : : :
  : cl_khr_subgroup_ballot
sub_group_non_uniform_{reduce,scan_exclusive,scan_inclusive}_{add,mul,min,max} : T(T) : numbers
  : 1 : : cl_khr_subgroup_non_uniform_arithmetic
sub_group_non_uniform_{reduce,scan_exclusive,scan_inclusive}_{and,or,xor} : T(T) : integers
  : 1 : : cl_khr_subgroup_non_uniform_arithmetic
sub_group_non_uniform_{reduce,scan_exclusive,scan_inclusive}_logical_{and,or,xor} : int(int) : : :
  : cl_khr_subgroup_non_uniform_arithmetic
sub_group_rotate : T(T, int) : numbers : 1 : : cl_khr_subgroup_rotate
sub_group_clustered_rotate : T(T, int, uint) : numbers : 1 : : cl_khr_subgroup_rotate
sub_group_shuffle{,_xor} : T(T, uint) : numbers : 1 : : cl_khr_subgroup_shuffle
sub_group_shuffle_{up,down} : T(T, uint) : numbers : 1 : : cl_khr_subgroup_shuffle_relative
sub_group_clustered_reduce_{add,mul,min,max} : T(T, uint) : numbers : 1 :
  : cl_khr_subgroup_clustered_reduce
sub_group_clustered_reduce_{and,or,xor} : T(T, uint) : integers : 1 :
  : cl_khr_subgroup_clustered_reduce
sub_group_clustered_reduce_logical_{and,or,xor} : int(int, uint) : : :
  : cl_khr_subgroup_clustered_reduce

clock_read_{device,work_group,sub_group} : ulong() : : : : cl_khr_kernel_clock
clock_read_hilo_{device,work_group,sub_group} : uint2() : : : : cl_khr_kernel_clock

intel_sub_group_shuffle{,_xor} : T(T, uint) : int uint float : any : : cl_intel_subgroups
intel_sub_group_shuffle{,_xor} : T(T, uint) : long ulong double half : 1 : : cl_intel_subgroups
intel_sub_group_shuffle_{up,down} : T(T, T, uint) : int uint float : any : : cl_intel_subgroups
intel_sub_group_shuffle_{up,down} : T(T, T, uint) : long ulong double half : 1 :
  : cl_intel_subgroups
"""

_ROUNDINGS: Final = "{,_rte,_rtz,_rtp,_rtn}"
# Each image type's coordinate, as a number of lanes.
_IMAGES: Final = {"1d": "", "1d_buffer": "", "1d_array": "2", "2d": "2", "2d_array": "4", "3d": "4"}
_DEPTH_IMAGES: Final = {"2d_depth": "2", "2d_array_depth": "4"}
_PIXELS: Final = {"f": "float4", "i": "int4", "ui": "uint4", "h": "half4"}

ORDERS: Final = "cxx2cl_orders"
FENCE: Final = "cxx2cl_fence"
HAS_NATIVE_ADD: Final = "cxx2cl_has_native_add"
NATIVE_ADD: Final = "cxx2cl_native_add"

# How the names of generated rows start.
GENERATED: Final = (
    "convert_",
    "as_",
    "cxx2cl_",
    "shuffle",
    "get_image_",
    "read_image",
    "write_image",
    "vload",
    "vstore",
    "atomic_",
    "intel_sub_group_block_",
)


def family(name: str) -> str:
    """What to `generate` in search of a name that starts with one of `GENERATED`."""
    if name.startswith("convert_"):
        return "_".join(name.split("_")[:2])
    return name if name.startswith("as_") else next(filter(name.startswith, GENERATED))


def generate(family: str) -> tuple[list[str], bool]:
    """A family's rows, and whether they are pure."""
    if family.startswith("convert_"):
        return _conversion(family.removeprefix("convert_")), True
    if family.startswith("as_"):
        return _reinterpretation(family.removeprefix("as_")), True
    make = {
        "cxx2cl_": _own,
        "shuffle": _shuffles,
        "get_image_": _image_queries,
        "read_image": _image_accesses,
        "write_image": _image_accesses,
        "vload": _vector_accesses,
        "vstore": _vector_accesses,
        "atomic_": _c11_atomics,
        "intel_sub_group_block_": _block_accesses,
    }[family]
    return make(), make in (_shuffles, _image_queries)


def _conversion(target: str) -> list[str]:
    element, lanes = VECTOR_TYPES.get(target, (target, 1))
    if element not in ELEMENT_SIZES:
        return []
    saturation = "" if element in GROUPS["floats"].split() else "{,_sat}"
    return [f"convert_{target}{saturation}{_ROUNDINGS} : {target}(T) : numbers : {lanes}"]


def _reinterpretation(target: str) -> list[str]:
    sizes = ELEMENT_SIZES | {
        name: ELEMENT_SIZES[element] * (4 if lanes == 3 else lanes)
        for name, (element, lanes) in VECTOR_TYPES.items()
    }
    size = 8 if target in ("size_t", "ptrdiff_t", "intptr_t", "uintptr_t") else sizes.get(target)
    return [f"as_{target} : {target}({source})" for source in sizes if sizes[source] == size]


def _own() -> list[str]:
    """What <atomic> is made of. `legalize/memory_orders` and `emit/atomics.py` define them."""
    return [
        *[f"{ORDERS} : void(char{', int' * count})" for count in range(3)],
        f"{FENCE} : void()",
        f"{HAS_NATIVE_ADD} : int(T) : float double : 1",
        f"{NATIVE_ADD} : T(volatile T*, T) : float double : 1 : g l",
    ]


def _shuffles() -> list[str]:
    rows = []
    for element in ELEMENT_SIZES:
        for source in (f"{element}{lanes}" for lanes in (2, 4, 8, 16)):
            rows.append(f"shuffle : T({source}, U) : {element} : 2 4 8 16")
            rows.append(f"shuffle2 : T({source}, {source}, U) : {element} : 2 4 8 16")
    return rows


def _vector_accesses() -> list[str]:
    rows = []
    for n in LANES:
        rows.append(f"vload{n} : T(size_t, const S*) : numbers : {n} : g l p c")
        rows.append(f"vstore{n} : void(T, size_t, S*) : numbers : {n} : g l p")
    for n in (1, *LANES):
        half = f"{{,a}}_half{n}" if n > 1 else "_half"
        rows.append(f"vload{half} : T(size_t, const half*) : float : {n} : g l p c")
        rows.append(
            f"vstore{half}{_ROUNDINGS} : void(T, size_t, half*) : float double : {n} : g l p"
        )
    return rows


def _image_queries() -> list[str]:
    rows = []
    for shape in _IMAGES | _DEPTH_IMAGES:
        for access in ("read_only", "write_only", "read_write"):
            image = f"{access} image{shape}_t"
            rows.append(f"get_image_{{width,channel_data_type,channel_order}} : int({image})")
            if not shape.startswith("1d"):
                rows.append(f"get_image_height : int({image})")
                rows.append(f"get_image_dim : int{4 if shape == '3d' else 2}({image})")
            if shape == "3d":
                rows.append(f"get_image_depth : int({image})")
            if "array" in shape:
                rows.append(f"get_image_array_size : size_t({image})")
    return rows


def _image_accesses() -> list[str]:
    rows = []
    for shape, n in (_IMAGES | _DEPTH_IMAGES).items():
        image = f"image{shape}_t"
        writing = "cl_khr_3d_image_writes" if shape == "3d" else ""
        for suffix, pixel in ({"f": "float"} if shape in _DEPTH_IMAGES else _PIXELS).items():
            read, write = f"read_image{suffix} : {pixel}", f"write_image{suffix} : void"
            if shape != "1d_buffer":
                rows.append(f"{read}(read_only {image}, sampler_t, int{n})")
                rows.append(f"{read}(read_only {image}, sampler_t, float{n})")
            rows.append(f"{read}(read_only {image}, int{n})")
            rows.append(f"{read}(read_write {image}, int{n}) : : : : CL2.0")
            rows.append(f"{write}(write_only {image}, int{n}, {pixel}) : : : : {writing}")
            rows.append(f"{write}(read_write {image}, int{n}, {pixel}) : : : : CL2.0")
    return rows


def _c11_atomics() -> list[str]:
    def forms(names: str, start: str, orders: str = ", int", spaces: str = "g l") -> list[str]:
        """The plain form, then `_explicit` with the memory orders, then with a scope too."""
        endings = (("", ""), ("_explicit", orders), ("_explicit", f"{orders}, int"))
        return [f"{names}{end} : {start}{more}) : : : {spaces} : CL2.0" for end, more in endings]

    rows = forms("atomic_flag_test_and_set", "bool(volatile atomic_flag*")
    rows += forms("atomic_flag_clear", "void(volatile atomic_flag*")
    for t in ("int", "uint", "long", "ulong", "float", "double"):
        atom = f"volatile atomic_{t}*"
        rows.append(f"atomic_init : void({atom}, {t}) : : : g l : CL2.0")
        rows += forms("atomic_store", f"void({atom}, {t}")
        rows += forms("atomic_load", f"{t}({atom}")
        rows += forms("atomic_exchange", f"{t}({atom}, {t}")
        rows += forms(
            "atomic_compare_exchange_{strong,weak}",
            f"bool({atom}, {t}*, {t}",
            ", int, int",
            "gp lp gg gl lg ll",
        )
        bitwise = "" if t in ("float", "double") else ",and,or,xor"
        rows += forms(f"atomic_fetch_{{add,sub,min,max{bitwise}}}", f"{t}({atom}, {t}")
    return rows


def _block_accesses() -> list[str]:
    rows = []
    for infix, element, needs in (
        ("", "uint", "cl_intel_subgroups"),
        ("_ui", "uint", "cl_intel_subgroups_short"),
        ("_us", "ushort", "cl_intel_subgroups_short"),
    ):
        for n in (1, 2, 4, 8):
            read, write = (
                f"intel_sub_group_block_{verb}{infix}{n if n > 1 else ''}"
                for verb in ("read", "write")
            )
            rows += [
                f"{read} : T(const S*) : {element} : {n} : g : {needs}",
                f"{read} : T(read_only image2d_t, int2) : {element} : {n} : : {needs}",
                f"{write} : void(S*, T) : {element} : {n} : g : {needs}",
                f"{write} : void(write_only image2d_t, int2, T) : {element} : {n} : : {needs}",
            ]
    return rows
